package dev.millrace.sources;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.source.Source;
import dev.millrace.sources.avro.AvroSource;
import dev.millrace.sources.exec.ExecSource;
import dev.millrace.sources.http.HttpSource;
import dev.millrace.sources.journald.JournaldSource;
import dev.millrace.sources.netcat.NetcatSource;
import dev.millrace.sources.netcat.NetcatUdpSource;
import dev.millrace.sources.seq.SeqSource;
import dev.millrace.sources.seq.StressSource;
import dev.millrace.sources.spooldir.SpoolSource;
import dev.millrace.sources.syslog.SyslogSources;
import dev.millrace.sources.taildir.TaildirSource;
import java.util.List;

/** The built-in sources. */
public final class SourcePlugin implements Plugin {
    @Override
    public boolean offers(Class<?> kind) {
        return kind == Source.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                TaildirSource.TYPE,
                SpoolSource.TYPE,
                JournaldSource.TYPE,
                ExecSource.TYPE,
                HttpSource.TYPE,
                AvroSource.TYPE,
                NetcatSource.TYPE,
                NetcatUdpSource.TYPE,
                SyslogSources.TCP,
                SyslogSources.MULTIPORT,
                SyslogSources.UDP,
                SeqSource.TYPE,
                StressSource.TYPE);
    }
}
