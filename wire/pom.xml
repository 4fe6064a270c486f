<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>
  <artifactId>millrace-wire</artifactId>
  <description>Flume's RPC and event encoding, and TLS.</description>

  <dependencies>
    <dependency>
      <groupId>dev.millrace</groupId>
      <artifactId>millrace-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.millrace</groupId>
      <artifactId>millrace-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
