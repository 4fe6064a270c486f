<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.millrace.peers</groupId>
  <artifactId>flume</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Apache Flume as released, with the HDFS client that Millrace has.</description>

  <dependencies>
    <dependency><groupId>org.apache.flume</groupId><artifactId>flume-ng-node</artifactId><version>1.11.0</version></dependency>
    <dependency><groupId>org.apache.flume.flume-ng-sources</groupId><artifactId>flume-taildir-source</artifactId><version>1.11.0</version></dependency>
    <dependency><groupId>org.apache.flume.flume-ng-sources</groupId><artifactId>flume-kafka-source</artifactId><version>1.11.0</version></dependency>
    <dependency><groupId>org.apache.flume.flume-ng-channels</groupId><artifactId>flume-file-channel</artifactId><version>1.11.0</version></dependency>
    <dependency><groupId>org.apache.flume.flume-ng-sinks</groupId><artifactId>flume-hdfs-sink</artifactId><version>1.11.0</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-api</artifactId><version>3.5.0</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-runtime</artifactId><version>3.5.0</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-core</artifactId><version>2.13.2</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>2.13.2</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId><version>2.13.2</version></dependency>
    <dependency><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j-impl</artifactId><version>2.18.0</version></dependency>
    <dependency><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-core</artifactId><version>2.18.0</version></dependency>
  </dependencies>
</project>
