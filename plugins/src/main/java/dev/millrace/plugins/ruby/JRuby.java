package dev.millrace.plugins.ruby;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import javax.script.ScriptEngine;
import javax.script.ScriptEngineManager;
import javax.script.ScriptException;
import org.jspecify.annotations.Nullable;

/** Starts the bundled JRuby on first use, in a class loader that hides Millrace's libraries from it. */
final class JRuby {
    private static @Nullable RubyHost host;

    private JRuby() {}

    static synchronized RubyHost host() throws IOException {
        if (host == null) {
            host = start(RubySetup.find());
        }
        return host;
    }

    private static RubyHost start(RubySetup setup) throws IOException {
        ClassLoader ours = JRuby.class.getClassLoader();
        ClassLoader loader =
                new URLClassLoader(
                        "ruby", new URL[] {setup.jar().toUri().toURL()}, ClassLoader.getPlatformClassLoader()) {
                    @Override
                    protected Class<?> findClass(String name) throws ClassNotFoundException {
                        return name.startsWith("dev.millrace.") ? ours.loadClass(name) : super.findClass(name);
                    }

                    @Override
                    public @Nullable URL findResource(String name) {
                        return name.startsWith("millrace/") ? ours.getResource(name) : super.findResource(name);
                    }
                };
        // RubyGems takes seconds to load, and the eval filter seldom needs it.
        System.setProperty("jruby.cli.rubygems.enable", "false");
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            ScriptEngine engine = new ScriptEngineManager(loader).getEngineByName("jruby");
            if (engine == null) {
                throw new IOException("there is no JRuby at " + setup.jar() + "; is Millrace's build complete?");
            }
            engine.put("environment", setup.environment());
            return (RubyHost)
                    engine.eval(
                            "ENV.update(environment.to_h); require 'uri:classloader:/millrace/ruby/host.rb'; Millrace::Host.new");
        } catch (ScriptException e) {
            throw new IOException("Ruby cannot start", e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    static synchronized boolean hasStarted() {
        return host != null;
    }
}
