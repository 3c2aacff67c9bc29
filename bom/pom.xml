<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <!-- No parent, whose own managed versions would reach everyone who imports this. -->
  <groupId>dev.tensorgauge</groupId>
  <artifactId>tensorgauge-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>One version for all of Tensorgauge's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-cpu-backend</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-cuda-backend</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-tokenizers</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-onnxruntime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-junit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.tensorgauge</groupId>
        <artifactId>tensorgauge-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
    </plugins>
  </build>
</project>
