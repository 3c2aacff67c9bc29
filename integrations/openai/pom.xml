<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tensorgauge</groupId>
    <artifactId>tensorgauge-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>tensorgauge-openai</artifactId>
  <description>Models behind an OpenAI-compatible HTTP API.</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <module.name>dev.tensorgauge.openai</module.name>
    <test.jvm.flags>-Xmx512m</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tensorgauge</groupId>
      <artifactId>tensorgauge-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
