package dev.millrace.plugins.embulk;

import dev.millrace.api.Failures;
import dev.millrace.api.config.Secrets;
import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.util.repository.SimpleArtifactDescriptorPolicy;
import org.eclipse.aether.util.repository.SimpleResolutionErrorPolicy;

/**
 * The local Maven repository that holds plugins. As in Embulk, a plugin's libraries are the dependencies that its own POM
 * lists, and not theirs in turn.
 */
public record MavenRepository(Path folder) {
    /** The coordinates of a jar. The classifier may be empty. */
    public record Coordinates(String group, String artifact, String version, String classifier) {
        public Coordinates {
            if (!Stream.of(group, artifact, version).allMatch(part -> part.matches("\\w[\\w.+-]*"))
                    || !classifier.matches("[\\w.-]*")) {
                throw new IllegalArgumentException("write a plugin's Maven coordinates as GROUP:NAME:VERSION");
            }
        }

        /** Parses {@code GROUP:NAME:VERSION[:CLASSIFIER]}. The name of the artifact is the prefix and then NAME. */
        public static Coordinates parse(String text, String prefix) {
            List<String> parts = List.of((text + ":::").split(":", -1));
            return new Coordinates(parts.get(0), prefix + parts.get(1), parts.get(2), parts.get(3));
        }

        @Override
        public String toString() {
            return group + ":" + artifact + ":" + version + (classifier.isEmpty() ? "" : ":" + classifier);
        }
    }

    boolean has(Coordinates plugin) {
        return Files.exists(folder.resolve(plugin.group().replace('.', '/'))
                .resolve(plugin.artifact())
                .resolve(plugin.version())
                .resolve(plugin.artifact() + "-" + plugin.version() + ".pom"));
    }

    /** Returns the jar of an installed plugin and then those of its libraries. It never uses the network. */
    List<Path> jars(Coordinates plugin) throws IOException {
        return resolve(plugin, ContextOverrides.create().offline(true).withUserSettings(false));
    }

    /**
     * Downloads a plugin and its libraries, with the mirrors, proxies and credentials of the user's {@code settings.xml}.
     *
     * @param repositories the URLs to fetch from, or none for Maven's default repository
     */
    public List<Path> install(Coordinates plugin, List<String> repositories) throws IOException {
        ContextOverrides.Builder options = ContextOverrides.create().withUserSettings(true);
        if (!repositories.isEmpty()) {
            options.addRepositoriesOp(ContextOverrides.AddRepositoriesOp.REPLACE)
                    .repositories(IntStream.range(0, repositories.size())
                            .mapToObj(i -> new RemoteRepository.Builder(
                                            "plugins" + (i + 1), "default", repositories.get(i))
                                    .build())
                            .toList());
        }
        return resolve(plugin, options);
    }

    private List<Path> resolve(Coordinates plugin, ContextOverrides.Builder options) throws IOException {
        try (Context context = Runtimes.INSTANCE
                .getRuntime()
                .create(options.withLocalRepositoryOverride(folder).build())) {
            RepositorySystem system = context.repositorySystem();
            DefaultRepositorySystemSession session =
                    new DefaultRepositorySystemSession(context.repositorySystemSession());
            // The simple layout accepts a file wherever it came from, and the strict policy does not pass over a broken
            // POM.
            session.setLocalRepositoryManager(
                    system.newLocalRepositoryManager(session, new LocalRepository(folder.toFile(), "simple")));
            session.setArtifactDescriptorPolicy(new SimpleArtifactDescriptorPolicy(false, false));
            // Otherwise the resolver would remember a failed download for a day.
            session.setResolutionErrorPolicy(new SimpleResolutionErrorPolicy(false, false));
            List<RemoteRepository> remote = context.remoteRepositories();
            Artifact jar = new DefaultArtifact(
                    plugin.group(), plugin.artifact(), plugin.classifier(), "jar", plugin.version());
            Stream<Artifact> libraries = system
                    .readArtifactDescriptor(session, new ArtifactDescriptorRequest(jar, remote, null))
                    .getDependencies()
                    .stream()
                    .filter(library -> library.getScope().matches("compile|runtime") && !library.isOptional())
                    .map(Dependency::getArtifact);
            return system
                    .resolveArtifacts(
                            session,
                            Stream.concat(Stream.of(jar), libraries)
                                    .map(each -> new ArtifactRequest(each, remote, null))
                                    .toList())
                    .stream()
                    .map(result -> result.getArtifact().getFile().toPath())
                    .toList();
        } catch (RepositoryException e) {
            throw new IOException(Secrets.redact(Failures.describe(e)));
        }
    }
}
