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
  <artifactId>tensorgauge-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <description>Gates a build on its speed, against a git ref or a stored baseline.</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <module.name>dev.tensorgauge.maven</module.name>
    <test.jvm.flags>-Xmx512m</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tensorgauge</groupId>
      <artifactId>tensorgauge-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>3.8.7</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>3.16.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <goalPrefix>tensorgauge</goalPrefix>
          <requiredMavenVersion>3.8.1</requiredMavenVersion>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
