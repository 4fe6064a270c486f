package dev.millrace.plugins.ruby;

import dev.millrace.api.config.Shipper;
import dev.millrace.api.load.Data;
import dev.millrace.plugins.UserJars;
import dev.millrace.plugins.embulk.EmbulkProperties;
import dev.millrace.storage.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where Ruby and its plugins are, from the system properties that the launcher and the command line set.
 *
 * @param bundle the folder of a Gemfile
 */
public record RubySetup(Path jar, List<Path> loadPath, List<Path> gemFolders, Optional<Path> bundle) {
    public static final String LOAD_PATH = "millrace.ruby.path";
    public static final String BUNDLE = "millrace.ruby.bundle";

    /** Bundler installs into a folder such as {@code vendor/bundle/jruby/3.1.0}. */
    private static final int BUNDLE_DEPTH = 4;

    private static final Pattern NUMBER = Pattern.compile("\\d+");

    private static volatile @Nullable RubySetup adopted;

    public static RubySetup find() {
        RubySetup shipped = adopted;
        if (shipped != null) {
            return shipped;
        }
        Path home = Path.of(System.getProperty("user.home"));
        EmbulkProperties embulk = EmbulkProperties.find();
        return new RubySetup(
                Path.of(System.getProperty("millrace.ruby.jar", "jruby-complete.jar")),
                UserJars.paths(LOAD_PATH),
                Stream.concat(
                                embulk.folder("gem_home").stream(),
                                Stream.of(
                                        home.resolve(".millrace/gems"),
                                        embulk.home().resolve("lib/gems")))
                        .toList(),
                UserJars.paths(BUNDLE).stream().findFirst());
    }

    /** Whether Ruby may be able to require a file. With a bundle this is always true, since only Ruby can search all of one. */
    boolean mayHave(String feature) throws IOException {
        return bundle.isPresent() || locate(feature).isPresent();
    }

    /** Finds the file of a feature on the load path, or else in the newest gem that has it. A bundle's gems come first. */
    public Optional<Path> locate(String feature) throws IOException {
        List<Path> homes = new ArrayList<>();
        if (bundle.isPresent()) {
            try (Stream<Path> folders =
                    Files.find(bundle.get(), BUNDLE_DEPTH, (path, kind) -> Files.isDirectory(path.resolve("gems")))) {
                homes.addAll(folders.toList());
            }
        }
        homes.addAll(gemFolders);
        List<Path> folders = new ArrayList<>(loadPath);
        for (Path gems : homes) {
            LocalFiles.list(gems.resolve("gems")).stream()
                    .sorted(Comparator.comparing(RubySetup::sortableName).reversed())
                    .forEach(gem -> folders.add(gem.resolve("lib")));
        }
        return folders.stream()
                .map(folder -> folder.resolve(feature + ".rb"))
                .filter(Files::exists)
                .findFirst();
    }

    /** Puts each number's length before it, so that version 0.10 sorts after 0.9. */
    private static String sortableName(Path gem) {
        return NUMBER.matcher(String.valueOf(gem.getFileName()))
                .replaceAll(number -> (char) ('a' + number.group().length()) + number.group());
    }

    /** Returns Ruby's environment variables. Gems are installed into the first gem folder, and searched for in all. */
    Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>(Map.of(
                "GEM_HOME",
                gemFolders.get(0).toString(),
                "GEM_PATH",
                join(gemFolders),
                "MILLRACE_LOAD_PATH",
                join(loadPath)));
        bundle.ifPresent(folder ->
                variables.put("BUNDLE_GEMFILE", folder.resolve("Gemfile").toString()));
        return variables;
    }

    private static String join(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** Runs {@code gem} or {@code bundle} in a folder, and returns its exit status. */
    public int runTool(String tool, List<String> arguments, Path folder) throws IOException, InterruptedException {
        Path own = Path.of(URI.create(RubySetup.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/java.io=ALL-UNNAMED",
                "-cp",
                jar.toAbsolutePath() + File.pathSeparator + own,
                "org.jruby.Main",
                "-r",
                "uri:classloader:/millrace/ruby/provided_gems.rb",
                "-S",
                tool));
        command.addAll(arguments);
        ProcessBuilder process = new ProcessBuilder(command)
                .directory(folder.toAbsolutePath().toFile())
                .inheritIO();
        process.environment().putAll(environment());
        return process.start().waitFor();
    }

    Data ship(Shipper files) throws IOException {
        return Data.NONE
                .with("jar", files.ship(jar))
                .with("load_path", UserJars.ship(loadPath, files))
                .with("gems", UserJars.ship(gemFolders, files))
                .with("bundle", UserJars.ship(bundle.stream().toList(), files));
    }

    /** Makes {@link #find} give what the coordinator has shipped. Ruby needs a folder of gems even if there are none. */
    static void adopt(Data shared, Path files) {
        adopted = new RubySetup(
                files.resolve(shared.text("jar")),
                UserJars.shipped(shared, "load_path", files),
                Stream.concat(UserJars.shipped(shared, "gems", files).stream(), Stream.of(files.resolve("gems")))
                        .toList(),
                UserJars.shipped(shared, "bundle", files).stream().findAny());
    }
}
