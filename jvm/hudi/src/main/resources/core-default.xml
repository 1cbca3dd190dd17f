<?xml version="1.0" encoding="UTF-8"?>
<!-- In place of Hadoop's, which Hudi would parse again for each file that it reads. -->
<configuration>
  <property><name>fs.file.impl</name><value>dev.ferry.hudi.table.LocalFiles</value></property>
  <!-- The cache's key is the user, and finding that out is slow. -->
  <property><name>fs.file.impl.disable.cache</name><value>true</value></property>
  <property><name>io.file.buffer.size</name><value>65536</value></property>
  <!-- The older structure cannot hold a NULL element. -->
  <property><name>parquet.avro.write-old-list-structure</name><value>false</value></property>
</configuration>
