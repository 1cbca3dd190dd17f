<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ferry</groupId>
    <artifactId>ferry-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>hive-testing</artifactId>

  <!-- For Hive's jars. The test functions use nothing of the adapter. -->
  <dependencies>
    <dependency>
      <groupId>dev.ferry</groupId>
      <artifactId>ferry-hive</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
