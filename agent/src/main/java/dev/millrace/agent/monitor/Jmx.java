package dev.millrace.agent.monitor;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.Topology;
import dev.millrace.api.Failures;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
            for (Topology.Node node : agent.topology().nodes().toList()) {
                String name = node.id().name();
                String type = name.matches("[^,=:\"*?]+") ? name : ObjectName.quote(name);
                ObjectName bean = new ObjectName("org.apache.flume." + node.id().kind(), "type", type);
                server.registerMBean(new Bean(agent, node), bean);
                registered.add(bean);
            }
        } catch (JMException e) {
            LoggerFactory.getLogger(Jmx.class).warn("The metrics are not in JMX: {}", Failures.describe(e));
        }
    }

    private record Bean(Agent agent, Topology.Node node) implements DynamicMBean {
        private Map<String, Object> values() {
            return Status.Part.of(agent, node).flumeAttributes();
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
            MBeanAttributeInfo[] attributes = values().entrySet().stream()
                    .map(value -> readOnly(value.getKey(), value.getValue().getClass()))
                    .toArray(MBeanAttributeInfo[]::new);
            return new MBeanInfo(Bean.class.getName(), node.id().inMetrics(), attributes, null, null, null);
        }

        private static MBeanAttributeInfo readOnly(String name, Class<?> type) {
            return new MBeanAttributeInfo(name, type.getName(), name, true, false, false);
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
