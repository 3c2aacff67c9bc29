<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tensorgauge</groupId>
    <artifactId>tensorgauge-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tensorgauge-cpu-backend</artifactId>
  <description>Runs tensor ops on the CPU with the Vector API.</description>

  <properties>
    <javadoc.options>--add-modules jdk.incubator.vector</javadoc.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tensorgauge</groupId>
      <artifactId>tensorgauge-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.tensorgauge</groupId>
      <artifactId>tensorgauge-engine</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- Vector width is fixed when a JVM starts, so each narrower path needs a JVM of its own. -->
          <execution>
            <id>vector-256</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>${test.jvm.flags} -XX:MaxVectorSize=32 -Dexpected.compute=vector-256</argLine>
              <includes>
                <include>Cpu*Test</include>
              </includes>
              <reportNameSuffix>vector-256</reportNameSuffix>
            </configuration>
          </execution>
          <execution>
            <id>vector-128</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>${test.jvm.flags} -XX:MaxVectorSize=16 -Dexpected.compute=vector-128</argLine>
              <includes>
                <include>Cpu*Test</include>
              </includes>
              <reportNameSuffix>vector-128</reportNameSuffix>
            </configuration>
          </execution>
          <execution>
            <id>scalar</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>-Dexpected.compute=scalar</argLine>
              <includes>
                <include>Cpu*Test</include>
              </includes>
              <reportNameSuffix>scalar</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
