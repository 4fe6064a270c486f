package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Output;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RubyIT extends Commands {
    private static final String ROWS =
            "in: {type: config, columns: [{name: id, type: long}, {name: s, type: string}, {name: at, type: timestamp, format: '%F %T.%N'}, {name: doc, type: json}], values: [[[1, é, '2024-01-01 00:00:00.123456789', {k: [1.5]}], [2, null, null, null]]]}\n";

    @Test
    void allFiveSkeletonsRunAsGenerated() throws Exception {
        skeletons("ruby", "input", "filter", "output", "parser", "formatter");
        put(
                "one.yml",
                "in: {type: mine}\nfilters: [{type: mine, option1: 7}, {type: rename, rules: [{rule: unique_number_suffix}]}]\nout: {type: mine}");
        assertThat(succeed(
                        "run -L embulk-input-mine -L embulk-filter-mine -I embulk-output-mine/lib one.yml -c diff.yml"))
                .contains(
                        "{\"example\":\"example\",\"column\":1,\"value\":0.1,\"example_2\":\"example\",\"column_2\":7,\"value_2\":1.0}");
        assertThat(home.resolve("diff.yml")).content().contains("rows: 1");

        put("data.txt", "서울\ntwo\n");
        put(
                "two.yml",
                "in: {type: file, path_prefix: data, parser: {type: mine}}\nout: {type: file, path_prefix: out/p, file_ext: gz, encoders: [{type: gzip}], formatter: {type: mine}}");
        succeed("run -L embulk-parser-mine -L embulk-formatter-mine two.yml");
        assertThat(Output.local(home.resolve("out")).finishedLines()).containsExactly("서울", "two");
    }

    @Test
    void evalRetypesAndAddsColumnsAndWhatRaisesIsABadRow() throws Exception {
        String config = ROWS + """
            filters:
              - type: eval
                stop_on_invalid_record: false
                eval_columns:
                  - s: value.upcase.strip
                  - id: {type: double, code: value / 2.0}
                  - at: value + 1
                  - doc: value.merge('n' => (@n = @n.to_i + 1))
                  - half: {type: long, code: "record['doc']['k'][0]"}
            out: {type: stdout}
            """;
        put("config.yml", config);
        assertThat(succeed("run config.yml"))
                .contains("0.5,É,2024-01-01 00:00:01.123456789,{\"k\":[1.5],\"n\":1},2\n")
                .endsWith("2 rows read, 1 written, 1 rejected\n");
        put("config.yml", config.replace("false", "true"));
        assertThat(expect(65, "run config.yml"))
                .contains("in.values:2: column half: config.yml:10: undefined method `[]' for nil");
    }

    @Test
    void evalGivesNullForAMethodOfANullValue() throws Exception {
        put("config.yml", ROWS + """
            filters:
              - type: eval
                eval_columns:
                  - s: value.gsub('é', 'e').upcase
                  - at: {type: long, code: value.year + 1}
                  - doc: {type: string, code: "value.nil? ? 'none' : 'some'"}
            out: {type: stdout}
            """);
        assertThat(succeed("run config.yml")).contains("1,E,2025,some\n2,,,none\n");
    }

    @Test
    void aMistakeInTheConfigIsAConfigErrorWithoutSecrets() throws Exception {
        put("lib/embulk/input/picky.rb", """
            class Picky < Embulk::InputPlugin
              Embulk::Plugin.register_input('picky', self)
              def self.transaction(config) = yield(config, [Embulk::Column.new(0, 'a', :long)], 1)
              def init = raise(Embulk::ConfigError, "refused #{task['auth']} at #{task['url']}")
            end
            """);
        put(
                "picky.yml",
                "out: {type: stdout}\nin: {type: picky, auth: {api_key: s3cret}, url: 'https://me:hunter2@db'}");
        assertThat(expect(78, "run -L . picky.yml"))
                .contains("picky.yml:2: error: ", "picky.rb:4: refused", "***@db")
                .doesNotContain("s3cret", "hunter2");
        put("eval.yml", ROWS + "filters: [{type: eval, eval_columns: [{s: 'value +'}]}]\nout: {type: stdout}");
        assertThat(expect(78, "run eval.yml")).contains("eval.yml:2: error: ", "syntax error");
    }

    @Test
    void anErrorNamesThePluginsLineAndAFailedRunRaisesInTheTransaction() throws Exception {
        put("lib/embulk/input/broken.rb", """
            require 'embulk'
            class Broken < Embulk::InputPlugin
              Embulk::Plugin.register_input('broken', self)
              def self.guess(config) = { 'found' => config[:password].size }
              def self.transaction(config)
                yield(config, [Embulk::Column.new(name: 'a', type: :long)], 1)
              rescue => e
                warn 'rolled back'
                raise
              end
              def run = misspelt
            end
            """);
        put("seed.yml", "in: {type: broken, password: s3cret}\nout: {type: stdout}");
        assertThat(succeed("guess -L . seed.yml -o config.yml")).contains("found: 6");
        assertThat(expect(1, "run -L . config.yml"))
                .contains("embulk/input/broken.rb:11: undefined local variable or method `misspelt'", "rolled back")
                .doesNotContain("s3cret", "\tat ");
    }

    @Test
    void aPluginLoadsFromAnInstalledGemAndFromAGemfileThatListsEmbulk() throws Exception {
        skeletons("ruby", "filter", "input");
        assertThat(home.resolve("embulk-input-mine").toFile().list())
                .contains("Gemfile", "Rakefile", "LICENSE.txt", ".gitignore");
        put("gem.yml", "in: {type: mine}\nout: {type: stdout}");
        succeed("gem build -C embulk-input-mine embulk-input-mine.gemspec -o " + home.resolve("mine.gem"));
        succeed("gem install --local --no-document mine.gem");
        assertThat(succeed("run gem.yml")).contains("example,1,0.1");

        succeed("mkbundle bundle");
        put(
                "bundle/Gemfile",
                "gem 'embulk', '< 0.10'\ngem 'embulk-output-postgresql'\ngem 'embulk-filter-mine', path: '../embulk-filter-mine'\n");
        succeed("bundle install --local --gemfile bundle/Gemfile");
        put("bundle.yml", ROWS + "filters: [{type: mine}]\nout: {type: stdout}");
        assertThat(succeed("run -b bundle bundle.yml")).contains("2,,,,example,1,1.0");
    }

    @Test
    void aGuessPluginIsAskedForByName() throws Exception {
        put("lib/embulk/guess/width.rb", """
            class Width < Embulk::LineGuessPlugin
              Embulk::Plugin.register_guess('width', self)
              def guess_lines(_config, lines) = { 'parser' => { 'type' => 'fixed', 'width' => lines[0].size } }
            end
            """);
        put("data.txt", "서울abc\n");
        put("seed.yml", "in: {type: file, path_prefix: data}");
        assertThat(succeed("guess -L . -g width seed.yml")).contains("width: 5");
    }

    @Test
    void aConfigWithoutRubyLoadsNoJRubyClass() throws Exception {
        put("config.yml", ROWS + "out: {type: stdout}");
        succeed("run -L . config.yml -Xlog:class+load:file=classes.log");
        assertThat(home.resolve("classes.log")).content().contains("RubyBridge").doesNotContain("org.jruby");
    }

    @Test
    void aFilterGetsThePagesOfALargeFileOneByOneAndInOrder() throws Exception {
        put("lib/embulk/filter/counted.rb", """
            class Counted < Embulk::FilterPlugin
              Embulk::Plugin.register_filter("counted", self)
              def self.transaction(config, schema) = yield({}, schema)
              def add(page) = page.each { |row| page_builder.add(row) if row[0] == (@count = @count.to_i + 1) }
              def finish = page_builder.finish
            end
            """);
        put(
                "rows",
                IntStream.rangeClosed(1, 100_000)
                        .mapToObj(n -> n + "," + "x".repeat(50) + "\n")
                        .collect(Collectors.joining()));
        put("config.yml", """
            in: {type: file, path_prefix: rows, parser: {type: csv, columns: [{name: n, type: long}, {name: s, type: string}]}}
            filters: [{type: counted}]
            out: {type: 'null'}
            """);
        assertThat(succeed("run -I lib -X max_threads=4 config.yml")).contains("100,000 written");
    }

    @Test
    void aCrashBeforeAnInputGivesItsDiffIsNotFollowedByASilentRepeat() throws Exception {
        put("lib/embulk/input/halting.rb", """
            class Halting < Embulk::InputPlugin
              Embulk::Plugin.register_input("halting", self)
              def self.transaction(config)
                yield({}, [Embulk::Column.new(0, "n", :long)], 1)
                Java::JavaLang::Runtime.get_runtime.halt(9)
              end
              def run
                page_builder.add([1])
                page_builder.finish
                {}
              end
            end
            """);
        put(
                "config.yml",
                "in: {type: halting}\nout: {type: file, path_prefix: out/p, file_ext: jsonl, formatter: {type: jsonl}}");
        expect(9, "run -I lib config.yml -c diff.yml");
        assertThat(expect(1, "run -I lib config.yml -c diff.yml")).contains("update of the diff", "millrace cleanup");
        assertThat(Output.local(home.resolve("out")).finishedLines()).hasSize(1);
    }
}
