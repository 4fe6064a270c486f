<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>@PROJECT@</artifactId>
  <version>0.1.0</version>

  <properties>
    <millrace.lib>@LIB@</millrace.lib>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <!-- Millrace provides this jar at run time. -->
  <dependencies>
    <dependency>
      <groupId>dev.millrace</groupId><artifactId>millrace-api</artifactId><version>installed</version>
      <scope>system</scope><systemPath>${millrace.lib}/millrace-api.jar</systemPath>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.5.1</version></plugin>
    </plugins>
  </build>
</project>
