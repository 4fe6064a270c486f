<?xml version="1.0" encoding="UTF-8"?>
<Configuration status="error">
  <Appenders>
    <Console name="console" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{ABSOLUTE} %-5level %logger{1}: %msg%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <!-- Tests provoke failures all the time. -Dtest.log=info shows them. -->
    <Root level="${sys:test.log:-off}">
      <AppenderRef ref="console"/>
    </Root>
  </Loggers>
</Configuration>
