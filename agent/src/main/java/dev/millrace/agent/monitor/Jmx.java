package dev.millrace.agent.monitor;

import dev.millrace.agent.Agent;
import dev.millrace.api.Failures;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.slf4j.LoggerFactory;

/** Shows each component's metrics under the name that Flume gives it. */
public final class Jmx {
    private final Agent agent;
    private final Set<ObjectName> registered = new HashSet<>();

    public Jmx(Agent agent) {
        this.agent = agent;
    }

    /** Brings the beans in line with the components that run now. */
    public synchronized void update() {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        try {
            for (ObjectName old : registered) {
                server.unregisterMBean(old);
            }
            registered.clear();
            for (Status.Part part : Status.of(agent).parts()) {
                String type = part.name().matches("[^,=:\"*?]+") ? part.name() : ObjectName.quote(part.name());
                registered.add(server.registerMBean(
                                new Bean(agent, part.id()),
                                new ObjectName("org.apache.flume." + part.kind(), "type", type))
                        .getObjectName());
            }
        } catch (JMException e) {
            LoggerFactory.getLogger(Jmx.class).warn("The metrics are not in JMX: {}", Failures.describe(e));
        }
    }

    private record Bean(Agent agent, String id) implements DynamicMBean {
        private Map<String, Object> values() {
            Map<String, Object> values = new TreeMap<>();
            Status.of(agent, id::equals)
                    .parts()
                    .forEach(part -> part.inFlumesForm().forEach((name, text) -> values.put(name, typed(name, text))));
            return values;
        }

        private static Object typed(String name, String text) {
            return switch (name) {
                case "Type" -> text;
                case "Open" -> Boolean.valueOf(text);
                case "ChannelFillPercentage" -> Double.valueOf(text);
                default -> Long.valueOf(text);
            };
        }

        @Override
        public Object getAttribute(String name) throws AttributeNotFoundException {
            return Optional.ofNullable(values().get(name)).orElseThrow(() -> new AttributeNotFoundException(name));
        }

        @Override
        public AttributeList getAttributes(String[] names) {
            Map<String, Object> values = values();
            return new AttributeList(Stream.of(names)
                    .filter(values::containsKey)
                    .map(name -> new Attribute(name, values.get(name)))
                    .toList());
        }

        @Override
        public MBeanInfo getMBeanInfo() {
            return new MBeanInfo(
                    Bean.class.getName(),
                    id,
                    values().entrySet().stream()
                            .map(value -> new MBeanAttributeInfo(
                                    value.getKey(),
                                    value.getValue().getClass().getName(),
                                    value.getKey(),
                                    true,
                                    false,
                                    false))
                            .toArray(MBeanAttributeInfo[]::new),
                    null,
                    null,
                    null);
        }

        @Override
        public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
            throw new AttributeNotFoundException("the metrics are read-only");
        }

        @Override
        public AttributeList setAttributes(AttributeList attributes) {
            return new AttributeList();
        }

        @Override
        public Object invoke(String action, Object[] parameters, String[] signature) throws ReflectionException {
            throw new ReflectionException(new NoSuchMethodException(action));
        }
    }
}
