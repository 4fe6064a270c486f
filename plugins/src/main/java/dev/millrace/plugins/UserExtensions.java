package dev.millrace.plugins;

import dev.millrace.records.config.Component;
import dev.millrace.records.config.Extension;
import java.util.List;

/** Offers the loader's components from users' jars. */
public final class UserExtensions implements Extension {
    @Override
    public List<Component<?>> components() {
        UserJars jars = UserJars.find();
        return jars.providers(Extension.class, jars.loader()).stream()
                .flatMap(extension -> extension.components().stream())
                .toList();
    }
}
