package dev.millrace.records.time;

import dev.millrace.api.config.ValueType;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves the names of time zones. */
public final class Zones {
    /**
     * The type of a zone setting. In a setting, CET, EET, MET and WET name regions with summer time, not fixed offsets.
     */
    public static final ValueType<ZoneId> TYPE = new ValueType<>(
            "time zone",
            name -> find(name)
                    .filter(zone -> !name.matches("[CEMW]ET"))
                    .orElseGet(() -> ValueType.ZONE.parser().apply(name)));

    private static final String LIST = """
            Z+00 UT+00 UTC+00 GMT+00 WET+00 WEST+01 BST+01 CET+01 MET+01 WAT+01 CEST+02 MEST+02 EET+02 CAT+02
            SAST+02 EEST+03 MSK+03 EAT+03 PKT+05 IST+0530 ICT+07 WIB+07 HKT+08 SGT+08 AWST+08 PHT+08 JST+09
            KST+09 ACST+0930 AEST+10 ACDT+1030 AEDT+11 NZST+12 NZDT+13 BRT-03 ART-03 ADT-03 NDT-0230 NST-0330
            AST-04 EDT-04 EST-05 CDT-05 CST-06 MDT-06 MST-07 PDT-07 PST-08 AKDT-08 AKST-09 HST-10""";

    /** An abbreviation names one offset, whatever the season. Where several places use one, this follows Ruby. */
    private static final Map<String, ZoneOffset> ABBREVIATIONS = Stream.of(LIST.split("\\s", -1))
            .collect(Collectors.toMap(
                    zone -> zone.replaceAll("[^A-Z]", ""), zone -> ZoneOffset.of(zone.replaceAll("[A-Z]", ""))));

    private Zones() {}

    /** Finds a zone by its region, offset or abbreviation. */
    public static Optional<ZoneId> find(String name) {
        ZoneId known = ABBREVIATIONS.get(name.toUpperCase(Locale.ROOT));
        try {
            return Optional.of(known != null ? known : ZoneId.of(name));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
