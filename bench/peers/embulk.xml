<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.millrace.peers</groupId>
  <artifactId>embulk</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Embulk as released. It loads its plugins from Maven's local repository, so those are only fetched.</description>

  <dependencies>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-core</artifactId><version>0.11.5</version></dependency>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-spi</artifactId><version>0.11</version></dependency>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-deps</artifactId><version>0.11.4</version></dependency>
    <dependency><groupId>org.msgpack</groupId><artifactId>msgpack-core</artifactId><version>0.8.24</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>2.0.13</version></dependency>
    <dependency><groupId>ch.qos.logback</groupId><artifactId>logback-classic</artifactId><version>1.3.14</version></dependency>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-input-file</artifactId><version>0.11.1</version><scope>test</scope></dependency>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-output-file</artifactId><version>0.11.1</version><scope>test</scope></dependency>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-parser-csv</artifactId><version>0.11.6</version><scope>test</scope></dependency>
    <dependency><groupId>org.embulk</groupId><artifactId>embulk-formatter-csv</artifactId><version>0.11.2</version><scope>test</scope></dependency>
  </dependencies>
</project>
