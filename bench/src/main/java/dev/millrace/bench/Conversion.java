package dev.millrace.bench;

import java.nio.file.Files;
import java.nio.file.Path;

/** The loader or DuckDB converts the orders from one format into another. */
record Conversion(Orders orders, String from, String to) implements Race.Work {
    @Override
    public Cost by(Tool tool, Path home) throws Exception {
        String formatter = to.equals("csv")
                ? "{type: csv, newline: LF, default_timestamp_format: '%Y-%m-%d %H:%M:%S'}"
                : "{type: " + to + "}";
        Files.writeString(
                home.resolve("load.yml"),
                "in: {type: file, path_prefix: '" + orders.file(from) + "', parser: " + Orders.parser(from)
                        + "}\nout: {type: file, path_prefix: ./out, file_ext: " + to + ", formatter: " + formatter
                        + "}\n");
        String[] arguments = tool == Tool.MILLRACE
                ? new String[] {"run", "load.yml"}
                : new String[] {"COPY (FROM " + Orders.table(from, orders.file(from)) + ") TO 'out." + to + "'"};
        try (Run run = new Run(tool, home, arguments)) {
            Cost cost = run.untilEnd();
            orders.check(Orders.table(to, home.resolve("out*")));
            return cost;
        }
    }
}
