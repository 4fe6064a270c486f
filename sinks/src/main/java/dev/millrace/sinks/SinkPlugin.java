package dev.millrace.sinks;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.sinks.avro.AvroSink;
import dev.millrace.sinks.discard.NullSink;
import dev.millrace.sinks.fileroll.FileRollSink;
import dev.millrace.sinks.files.FileFinisher;
import dev.millrace.sinks.files.UploadFinisher;
import dev.millrace.sinks.hdfs.HdfsSink;
import dev.millrace.sinks.http.HttpSink;
import dev.millrace.sinks.logger.LoggerSink;
import dev.millrace.sinks.serializer.AvroSerializers;
import dev.millrace.sinks.serializer.TextSerializers;
import java.util.List;

/** The built-in sinks and serializers. */
public final class SinkPlugin implements Plugin {
    @Override
    public boolean offers(Class<?> kind) {
        return kind == Sink.class || kind == Serializer.class || kind == Finisher.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                HdfsSink.TYPE,
                FileRollSink.TYPE,
                AvroSink.TYPE,
                HttpSink.TYPE,
                LoggerSink.TYPE,
                NullSink.TYPE,
                TextSerializers.BODY,
                TextSerializers.HEADERS_AND_BODY,
                AvroSerializers.EVENTS,
                AvroSerializers.BODIES,
                FileFinisher.TYPE,
                UploadFinisher.TYPE);
    }
}
