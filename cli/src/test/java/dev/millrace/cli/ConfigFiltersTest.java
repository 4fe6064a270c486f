package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFiltersTest extends InProcessAgents {
    private final Problems problems = new Problems();

    private Conf withValue(String value, String... filter) throws IOException {
        return new Conf()
                .add("configfilters", "f1", filter)
                .source(
                        "r1",
                        "seq",
                        "c1",
                        "totalEvents=1",
                        "interceptors=i1",
                        "interceptors.i1.type=static",
                        "interceptors.i1.value=" + value)
                .channel("c1", "memory")
                .files("k1", output("out"), "c1", "serializer=header_and_text");
    }

    private String[] script(String text, String... more) throws IOException {
        return Components.with(
                List.of("type=external", "command=/bin/sh " + Files.writeString(folder.resolve("fetch.sh"), text)),
                more);
    }

    private List<String> deliver(Conf conf) throws Exception {
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1);
        }
        return output("out").finishedLines();
    }

    private String problemsOf(Conf conf) throws IOException {
        assertThat(ConfigLoader.load(List.of(conf.writeIn(folder)), "a1", Registry.load(), problems))
                .isEmpty();
        return problems.all().toString();
    }

    @Test
    void aCommandGetsEachKeyOnceAsTextAndItsValueIsNotExpanded() throws Exception {
        Conf conf = withValue(
                "${f1['a;b c']}+${f1['a;b c']}+${f1[\"zq\"]}+${f1[zr]}",
                script("echo \"$1\" >> $0.calls; echo \"<$1>\\${sys:user.dir}\"; echo more"));
        assertThat(deliver(conf))
                .containsExactly(
                        "{key=" + "<a;b c>${sys:user.dir}+".repeat(2) + "<zq>${sys:user.dir}+<zr>${sys:user.dir}} 0");
        ConfigLoader.filesRead(List.of(conf.writeIn(folder)), "a1", Registry.load());
        assertThat(folder.resolve("fetch.sh.calls")).hasContent("a;b c\nzq\nzr");
    }

    @Test
    void readsHadoopsCredentialStore() throws Exception {
        String store = "jceks://file" + folder.resolve("secrets.jceks");
        Configuration hadoop = new Configuration();
        hadoop.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, store);
        CredentialProvider provider =
                CredentialProviderFactory.getProviders(hadoop).get(0);
        provider.createCredentialEntry("db", "kept-in-jceks".toCharArray());
        provider.flush();
        assertThat(deliver(withValue("${f1['db']}", "type=hadoop", "credential.provider.path=" + store)))
                .containsExactly("{key=kept-in-jceks} 0");
        assertThat(problemsOf(withValue("${f1['other']}", "type=hadoop", "credential.provider.path=" + store)))
                .contains("no such alias");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "echo QQQQ; echo QQQQ >&2; exit 3|status 3",
                "true|printed nothing",
                "sleep 60|within 1 s",
                "yes QQQQ|more than",
                "printf 'QQQQ\\351'|is not UTF-8"
            })
    void aCommandThatFailsIsAnErrorWithoutItsOutput(String text, String error) throws IOException {
        assertThat(problemsOf(withValue("${f1['k']}", script(text, "timeout=1"))))
                .contains("${f1['k']} has no value", error)
                .doesNotContain("QQ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "totalEvents=%s",
                "totalEvents=some text before it that takes up room, so that it is cut: %s",
                "channels=%s",
                "totalEvent=%s",
                "interceptors.i1.preserveExisting=%s",
                "selector.type=%s"
            })
    void aMessageAboutALineShowsNoPartOfItsSecret(String setting) throws IOException {
        Conf conf = withValue("v", script("echo 'QQ1:QQ2@QQ3 QQ4,QQ5" + "Q".repeat(200) + "'"))
                .add("sources", "r1", setting.formatted("${f1['k']}"), "batchSize=none");
        assertThat(problemsOf(conf))
                .contains(setting.substring(0, setting.indexOf('=')))
                .doesNotContain("QQ");
    }

    @Test
    void aSecretReachesNeitherTheLogNorCheckNorThePageNorTheState() throws Exception {
        int page = Scratch.port();

        String conf = new Conf()
                .add("configfilters", "f1", "type=env")
                .source("r1", "seq", "c1", "totalEvents=1")
                .channel("c1", "memory")
                .source("r2", "spooldir", "c1", "spoolDir=" + folder + "/${f1['WORD']}")
                .sink("k1", "null", "c1")
                .writeIn(folder)
                .toString();
        String launcher = AgentProcess.SCRIPTS.resolve("millrace").toString();
        Map<String, String> environment = Map.of("WORD", "QQQQQ");
        try (AgentProcess check =
                new AgentProcess(folder, environment, List.of(launcher, "check", "--connect", "-f", conf))) {
            assertThat(check.awaitEnd()).isEqualTo(1);
            assertThat(check.printed()).contains("/***").doesNotContain("QQ");
        }
        try (AgentProcess agent = new AgentProcess(
                folder,
                environment,
                List.of(launcher, "agent", "-f", conf, "--monitor", "" + page, "-Dmillrace.log.level=debug"))) {
            agent.untilPrinted("NoSuchFileException: " + folder + "/***");
            agent.until(() -> status(page).contains("/***"));
            assertThat(status(page) + agent.printed()).doesNotContain("QQ");
        }
        try (Stream<Path> state = Files.walk(folder.resolve(".millrace"))) {
            assertThat(state.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain("QQQQQ"));
        }
    }

    private static String status(int port) {
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + "/status").toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException notYet) {
            return "";
        }
    }
}
