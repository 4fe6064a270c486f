package dev.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

/** A plugin compiles against this module's jar alone, so no signature that it can see may name another library's type. */
class PublicSignaturesTest {
    private static final Pattern FOREIGN_TYPE =
            Pattern.compile("(?<![\\w.$])(?!java\\.|javax\\.|dev\\.millrace\\.api\\.)\\w+\\.\\w");

    /** Shows that the search finds a type even inside a generic one. */
    public interface Leaky {
        List<? extends Logger> loggers();
    }

    private static List<String> foreignSignatures(Class<?> type) {
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()))
                .map(member -> member instanceof Field field
                        ? field.toGenericString()
                        : ((Executable) member).toGenericString());
        Stream<String> supertypes = Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .map(Type::getTypeName)
                .map(name -> type.getName() + " extends " + name);
        return Stream.of(Stream.of(type.toGenericString()), supertypes, members)
                .flatMap(signatures -> signatures)
                .filter(signature -> FOREIGN_TYPE.matcher(signature).find())
                .toList();
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    @Test
    void noneNamesAnotherLibrary() throws Exception {
        Path root = Path.of("target/classes");
        List<Class<?>> types = new ArrayList<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                String name = root.relativize(file).toString().replace('/', '.').replaceFirst("\\.class$", "");
                types.add(Class.forName(name, false, getClass().getClassLoader()));
            }
        }
        assertThat(types).contains(Batch.class);
        assertThat(types)
                .filteredOn(type -> isVisible(type.getModifiers()))
                .flatMap(PublicSignaturesTest::foreignSignatures)
                .isEmpty();
    }

    @Test
    void aForeignTypeIsFound() {
        assertThat(foreignSignatures(Leaky.class)).singleElement().asString().contains("org.slf4j.Logger");
    }
}
