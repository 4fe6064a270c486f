<?xml version="1.0" encoding="UTF-8"?>
<Configuration status="warn">
  <Appenders>
    <Console name="plain" target="SYSTEM_ERR">
      <PatternLayout charset="UTF-8" pattern="%d{DEFAULT} %-5level %msg%n"/>
    </Console>
    <!-- Libraries warn of every retry, with a stack trace. A few short lines are enough. -->
    <Console name="libraries" target="SYSTEM_ERR">
      <Filters>
        <!-- Embulk's plugins report each row that they drop in a warning, so none of theirs is left out. -->
        <ThreadContextMapFilter onMatch="ACCEPT" onMismatch="NEUTRAL">
          <KeyValuePair key="plugin" value="true"/>
        </ThreadContextMapFilter>
        <BurstFilter level="error" rate="0.05" maxBurst="3"/>
      </Filters>
      <PatternLayout charset="UTF-8" alwaysWriteExceptions="false"
                     pattern="%d{DEFAULT} %-5level %logger{1}: %msg%notEmpty{: %ex{short.message}}%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Logger name="dev.millrace" level="${sys:millrace.log.level:-info}" additivity="false">
      <AppenderRef ref="plain"/>
    </Logger>
    <Logger name="org.apache.hadoop.util.NativeCodeLoader" level="error"/>
    <!-- A fence ends a sink's streams. The sink reports that, and each other failure of a stream, in its own words. -->
    <Logger name="org.apache.hadoop.hdfs.DataStreamer" level="warn">
      <RegexFilter regex="(?s)(Exception for |DataStreamer Exception).*" onMatch="DENY" onMismatch="NEUTRAL"/>
    </Logger>
    <!-- Chronicle reports slow disks and damage in its own terms; the file channel says what they mean. -->
    <Logger name="net.openhft" level="off"/>
    <!-- Iceberg and the AWS SDK warn of routine retries, and may quote a catalog's URL. Their callers report what fails. -->
    <Logger name="org.apache.iceberg" level="off"/>
    <Logger name="software.amazon.awssdk" level="off"/>
    <Root level="warn">
      <AppenderRef ref="libraries"/>
    </Root>
  </Loggers>
</Configuration>
