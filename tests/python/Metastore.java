import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TSimpleJSONProtocol;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's metastore over Derby, served on loopback, which its own main method cannot do. It prints
 * its port, and then answers each line of its input: "show DB" with that database's tables as JSON,
 * and "plain DB TABLE" by making the table one of Parquet files.
 */
public class Metastore {
  public static void main(String[] arguments) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    conf.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    conf.set("datanucleus.schema.autoCreateAll", "true");
    conf.set("metastore.schema.verification", "false");
    conf.set("metastore.try.direct.sql", "false");
    conf.set("metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName());
    conf.set("metastore.task.threads.always", EventCleanerTask.class.getName());
    conf.set("metastore.warehouse.dir", arguments[0]);
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("test", conf, false), false);
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    TThreadPoolServer.Args server =
        new TThreadPoolServer.Args(new TServerSocket(socket))
            .processor(new TUGIBasedProcessor<>(handler))
            .transportFactory(new TUGIContainingTransport.Factory());
    new Thread(new TThreadPoolServer(server)::serve).start();
    System.out.println(socket.getLocalPort());

    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try {
      for (String line; (line = input.readLine()) != null; ) {
        String[] words = line.split(" ");
        if (words[0].equals("plain")) {
          Table table = handler.get_table(words[1], words[2]);
          table.getSd().setInputFormat("org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat");
          handler.alter_table(words[1], words[2], table);
        }
        System.out.println(tables(handler, words[1]));
      }
    } catch (TException e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  private static String tables(IHMSHandler handler, String database) throws TException {
    TSerializer json = new TSerializer(new TSimpleJSONProtocol.Factory());
    StringJoiner tables = new StringJoiner(",", "[", "]");
    for (String name : handler.get_all_tables(database)) {
      StringJoiner parts = new StringJoiner(",", "[", "]");
      parts.add(json.toString(handler.get_table(database, name), "UTF-8"));
      for (var partition : handler.get_partitions(database, name, (short) -1)) {
        parts.add(json.toString(partition, "UTF-8"));
      }
      tables.add(parts.toString());
    }
    return tables.toString();
  }
}
