<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tensorgauge</groupId>
    <artifactId>tensorgauge-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tensorgauge-engine</artifactId>
  <description>Turns a Hugging Face checkpoint into a graph of tensor ops.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tensorgauge</groupId>
      <artifactId>tensorgauge-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- The conformance kit and the tiny checkpoints, which every backend's tests inherit. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
