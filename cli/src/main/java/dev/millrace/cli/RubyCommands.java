package dev.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.millrace.plugins.ruby.RubySetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Manages the gems of Ruby plugins, with the bundled JRuby. */
final class RubyCommands {
    private RubyCommands() {}

    /** A command that hands all its arguments to one of Ruby's tools. */
    abstract static class Tool implements Callable<Integer> {
        @CommandLine.Spec
        CommandLine.Model.@Nullable CommandSpec spec;

        @CommandLine.Unmatched
        List<String> arguments = new ArrayList<>();

        @Override
        public final Integer call() throws IOException, InterruptedException {
            return RubySetup.find().runTool(requireNonNull(spec).name(), arguments, Path.of(""));
        }
    }

    @Command(name = "gem", description = "Runs RubyGems, as in: millrace gem install embulk-filter-NAME")
    static final class Gem extends Tool {}

    @Command(name = "bundle", description = "Runs Bundler on the Gemfile in this folder.")
    static final class Bundle extends Tool {}

    @Command(name = "mkbundle", description = "Makes a folder with a Gemfile, for -b.")
    static final class MakeBundle implements Callable<Integer> {
        @Parameters(paramLabel = "DIR")
        Path folder = Path.of("");

        @Option(names = "--path", paramLabel = "DIR", description = "Where in it the gems go.")
        String path = "vendor";

        @Override
        public Integer call() throws IOException {
            Files.createDirectories(folder.resolve(".bundle"));
            Files.writeString(folder.resolve("Gemfile"), """
                    # List your plugins, run `millrace bundle` in this folder, and give the folder to -b.
                    # source 'URL of a gem server'
                    # gem 'embulk-filter-NAME'
                    # gem 'embulk-input-MINE', path: '../embulk-input-MINE'
                    """, StandardOpenOption.CREATE_NEW);
            Files.writeString(folder.resolve(".bundle/config"), "---\nBUNDLE_PATH: " + new TextNode(path) + "\n");
            System.err.println("Now list your plugins in " + folder.resolve("Gemfile"));
            return 0;
        }
    }
}
