package dev.ferry.hudi.catalog;

import dev.ferry.hudi.table.Faults;
import dev.ferry.runtime.error.Failure;
import dev.ferry.runtime.error.Status;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** A connection to a Hive metastore, through its own Thrift client. */
final class Metastore implements AutoCloseable {
  private static final int PARTITIONS_A_CALL = 500;
  private static final int USUAL_PORT = 9083;
  private static final int CONNECT_MILLIS = 10_000;
  private static final int ANSWER_MILLIS = 300_000;

  final ThriftHiveMetastore.Client client;
  private final TSocket socket;

  private Metastore(URI address) {
    int port = address.getPort() < 0 ? USUAL_PORT : address.getPort();
    socket = new TSocket(address.getHost(), port, CONNECT_MILLIS);
    client = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
  }

  /** The first of the comma-separated {@code uris} that answers. */
  static Metastore connect(String uris) {
    List<String> failures = new ArrayList<>();
    for (URI address : List.of(uris.split(",", -1)).stream().map(Metastore::parse).toList()) {
      Metastore store = new Metastore(address);
      try {
        store.socket.open();
        store.client.set_ugi(System.getProperty("user.name"), List.of());
        store.socket.setTimeout(ANSWER_MILLIS);
        return store;
      } catch (TException e) {
        failures.add(address + (store.socket.isOpen() ? noAnswer(e) : ": " + reasonOf(e)));
        store.close();
      }
    }
    throw new Failure(Status.IO, "cannot reach the metastore at " + String.join("; ", failures));
  }

  private static String noAnswer(TException e) {
    return ", which does not answer as one (%s). ferry speaks plain Thrift, with no Kerberos or TLS"
        .formatted(reasonOf(e));
  }

  static String reasonOf(TException e) {
    Throwable cause = e.getCause() != null ? e.getCause() : e;
    return cause.getMessage() != null
        ? cause.getMessage()
        : e instanceof TTransportException ? "it closed the connection" : cause.toString();
  }

  private static URI parse(String text) {
    if (!text.strip().matches("thrift://([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?/?")
        || URI.create(text.strip()).getHost() == null
        || URI.create(text.strip()).getPort() > 0xFFFF) {
      throw Faults.usage("a metastore's address is thrift://HOST:PORT");
    }
    return URI.create(text.strip());
  }

  void createIfAbsent(String database) throws TException {
    try {
      client.get_database(database);
    } catch (NoSuchObjectException absent) {
      try {
        client.create_database(new Database(database, null, null, new HashMap<>()));
      } catch (AlreadyExistsException meanwhile) {
        client.get_database(database);
      }
    }
  }

  /** Null if there is none. */
  Table find(String database, String name) throws TException {
    try {
      return client.get_table_req(new GetTableRequest(database, name)).getTable();
    } catch (NoSuchObjectException absent) {
      return null;
    }
  }

  List<Partition> partitions(Table table) throws TException {
    List<String> names =
        client.get_partition_names(table.getDbName(), table.getTableName(), (short) -1);
    List<Partition> all = new ArrayList<>();
    for (List<String> some : inCalls(names)) {
      all.addAll(client.get_partitions_by_names(table.getDbName(), table.getTableName(), some));
    }
    return all;
  }

  static <T> List<List<T>> inCalls(List<T> items) {
    List<List<T>> calls = new ArrayList<>();
    for (int at = 0; at < items.size(); at += PARTITIONS_A_CALL) {
      calls.add(items.subList(at, Math.min(at + PARTITIONS_A_CALL, items.size())));
    }
    return calls;
  }

  @Override
  public void close() {
    socket.close();
  }
}
