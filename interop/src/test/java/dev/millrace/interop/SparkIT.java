package dev.millrace.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark is the independent reader of Millrace's tables, and the other engine that changes them. */
class SparkIT {
    private static final String INPUT = """
        in:
          type: file
          path_prefix: in.jsonl
          parser:
            type: jsonl
            default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N'
            columns:
            - {name: id, type: long}
            - {name: country, type: string}
            - {name: at, type: timestamp}
            - {name: price, type: decimal, precision: 9, scale: 2}
            - {name: total, type: decimal, precision: 30, scale: 2}
            - {name: day, type: date}
            - {name: ratio, type: double}
            - {name: raw, type: json}
            - {name: items, type: list, element: {type: struct, fields: [{name: sku, type: string}, {name: count, type: int}]}}
            - {name: tags, type: map, key: {type: string}, value: {type: long}}
        """;
    private static final String ALL =
            "select id, country, string(at), price, total, string(day), ratio, raw, items[0].sku, items[0].count, tags['k'] from ";
    private static final String ROW_1501 =
            "1501|c1|2024-03-02 07:08:09.123456|15.01|123456789012345678901.50|2024-03-02|0.5|{\"a\":1501}|s1501|2|1501";

    @TempDir
    static Path home;

    private static SparkSession spark;

    @BeforeAll
    static void startSpark() throws IOException {
        spark = SparkSession.builder()
                .master("local[1]")
                .config("spark.ui.enabled", false)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", 1)
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.warehouse.dir", home.resolve("spark").toString())
                .config("spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
                .config("spark.sql.catalog.millrace", "org.apache.iceberg.spark.SparkCatalog")
                .config("spark.sql.catalog.millrace.type", "hadoop")
                .config("spark.sql.catalog.millrace.cache-enabled", false)
                .config("spark.sql.catalog.millrace.warehouse", "file://" + home.resolve("tables"))
                .getOrCreate();
        Files.write(
                home.resolve("in.jsonl"),
                IntStream.range(0, 3000)
                        .mapToObj(id -> ("{'id':%d,'country':'c%d','at':'2024-03-0%d 07:08:09.123456','price':%d.%02d,"
                                        + "'total':123456789012345678901.5,'day':'2024-03-0%3$d','ratio':%6$s,'raw':{'a':%1$d},'items':[{'sku':'s%1$d','count':2}],'tags':{'k':%1$d}}")
                                .formatted(id, id % 2, 1 + id / 1000, id / 100, id % 100, id == 7 ? "'NaN'" : "0.5")
                                .replace('\'', '"'))
                        .toList());
    }

    @AfterAll
    static void stopSpark() {
        spark.stop();
    }

    private static List<String> sql(String query) {
        return spark.sql(query).collectAsList().stream()
                .map(row -> row.mkString("|"))
                .toList();
    }

    private static void load(String config) throws Exception {
        Files.writeString(home.resolve("config.yml"), config);
        Process run = new ProcessBuilder(
                        Path.of("../scripts/millrace").toAbsolutePath().toString(),
                        "-Duser.home=" + home,
                        "run",
                        "config.yml")
                .directory(home.toFile())
                .redirectErrorStream(true)
                .start();
        String printed = new String(run.getInputStream().readAllBytes(), UTF_8);
        assertThat(run.waitFor()).as(printed).isZero();
    }

    @Test
    void sparkReadsParquet() throws Exception {
        load(INPUT + "out: {type: file, path_prefix: parquet/, file_ext: parquet, formatter: {type: parquet}}");
        assertThat(sql(ALL + "parquet.`" + home.resolve("parquet") + "` where id = 1501"))
                .containsExactly(ROW_1501);
    }

    @Test
    void sparkAndMillraceTakeTurnsWithOneTable() throws Exception {
        String table = "type: iceberg, table: shop.orders, catalog: {warehouse: tables}";
        String append = INPUT + "out: {" + table
                + ", partition_by: [day(at), country, bucket(2, id)], table_properties: {write.delete.mode: merge-on-read}}";
        load(append);
        assertThat(sql(ALL + "millrace.shop.orders where id = 1501")).containsExactly(ROW_1501);
        // Spark answers these from the partitions and the statistics, and so skips whatever they wrongly rule out.
        assertThat(
                        sql(
                                "select count(id) from millrace.shop.orders where at >= '2024-03-03' and country = 'c0' and price < 25"))
                .containsExactly("250");
        assertThat(sql("select min(price), max(id), count(*) from millrace.shop.orders"))
                .containsExactly("0.00|2999|3000");
        assertThat(sql("select id from millrace.shop.orders where isnan(ratio)"))
                .containsExactly("7");

        load(append);
        sql("call millrace.system.rewrite_data_files(table => 'shop.orders', options => map('rewrite-all', 'true'))");
        sql("delete from millrace.shop.orders where id > 0 and id != 1501");
        sql("alter table millrace.shop.orders rename column price to cost");
        load(
                "in: {" + table
                        + ", columns: [id, cost, items]}\nout: {type: file, path_prefix: export/, file_ext: jsonl, formatter: {type: jsonl}}");
        assertThat(sql("select id, cost, items[0].sku, count(*) from json.`" + home.resolve("export")
                        + "` group by all order by id"))
                .containsExactly("0|0.0|s0|2", "1501|15.01|s1501|2");
    }
}
