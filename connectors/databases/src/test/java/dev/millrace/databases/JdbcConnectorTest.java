package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcConnectorTest extends JdbcLoads {
    @Test
    void theDriverComesFromDriverPath() throws Exception {
        JdbcDatabase db = JdbcDatabase.Kind.H2.fresh(folder);
        Path jar = Path.of(Class.forName(db.driver())
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path jars = Files.createDirectory(folder.resolve("my drivers"));
        Files.copy(jar, jars.resolve("driver.jar"));

        write(db, "driver_path: " + jars + ", table: t, mode: insert", "{name: id, type: long}", "7");

        assertThat(read(db, "driver_path: " + jars + ", table: t")).containsExactly("{id:7}");
        // Each copy of this driver has its own databases in memory, so the class path's copy was not used.
        assertThatThrownBy(() -> read(db, "table: t")).hasMessageContaining("not found");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            com.example.Driver | jdbc:example:db | table: t | give its jar as driver_path
            com.example.Driver | jdbc:example:db | table: t, driver_path: missing.jar | cannot read
            java.lang.String | jdbc:example:db | table: t | is not a JDBC driver
            org.sqlite.JDBC | jdbc:example:db?password=hunter2 | table: t | is not one that org.sqlite.JDBC takes
            org.sqlite.JDBC | example://me:hunter2@db | table: t | write a URL such as
            org.h2.Driver | jdbc:h2:mem: | table: t, schema: nowhere | no such schema
            """)
    void aMistakeIsNamed(String driver, String url, String options, String message) {
        assertThatThrownBy(() -> read(new JdbcDatabase(driver, url), options))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void onlySqliteMerges() throws Exception {
        JdbcDatabase db = JdbcDatabase.Kind.H2.fresh(folder);

        assertThatThrownBy(() -> write(db, "table: t, mode: merge, merge_keys: [id]", "{name: id, type: long}", "7"))
                .hasMessageContaining("merges only on SQLite");
    }

    @Test
    void aDriversMessageGivesNoSecretAway() {
        // This driver quotes a URL with a relative path.
        JdbcDatabase db = new JdbcDatabase("org.h2.Driver", "jdbc:h2:relative;PASSWORD=hunter2");

        assertThatThrownBy(() -> read(db, "table: t"))
                .hasMessageStartingWith("cannot connect to jdbc:h2:relative: ")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://db:5432/shop?user=me@example.com&password=hunter2 | jdbc:postgresql://db:5432/shop
            jdbc:mysql://me:hunter2@db/shop | jdbc:mysql://db/shop
            jdbc:mysql://me:hunter2?x@db/shop | jdbc:mysql:
            jdbc:mysql://db/shop?password=x@hunter2 | jdbc:mysql://db/shop
            jdbc:sqlserver://db;databaseName=shop;password={a;hunter2} | jdbc:sqlserver://db;databaseName=shop
            jdbc:oracle:thin:me/hunter2@db:1521:shop | jdbc:oracle://db:1521:shop
            jdbc:oracle:thin:me/hunter2@(ADDRESS=(HOST=db)) | jdbc:oracle://;HOST=db
            jdbc:db2://db:50000/shop:password=hunter2; | jdbc:db2://db:50000/shop
            jdbc:teradata://db/DATABASE=shop,PASSWORD=hunter2 | jdbc:teradata://db;DATABASE=shop
            jdbc:sqlite:file:/data/shop.db?key=hunter2 | jdbc:sqlite:/data/shop.db
            """)
    void aUrlIsShownWithoutItsSecrets(String url, String shown) {
        assertThat(new JdbcUrl(url)).hasToString(shown);
        assertThat(new JdbcUrl(url).hideIn("bad port hunter2 in " + url)).isEqualTo("bad port *** in the url");
    }
}
