package dev.ferry.hive;

import dev.ferry.runtime.plan.CallSite;
import dev.ferry.runtime.plan.Query;
import dev.ferry.runtime.plan.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** The call of a {@link StandIn}, as the aggregate that it stands for sees it. */
final class StandInCall extends HiveCall {
  private final StandIn.Original original;

  private StandInCall(StandIn.Original original, Settings settings, CallSite call)
      throws Throwable {
    super(original.type(), settings, call, false);
    this.original = original;
  }

  static HiveCall of(Class<?> type, Settings settings, CallSite call) throws Throwable {
    StandIn standIn = (StandIn) type.getConstructor().newInstance();
    return new StandInCall(
        standIn.originalOf((String) call.constant(0, String.class)), settings, call);
  }

  @Override
  Query query() {
    Query given = super.query();
    StandIn.Manner manner = original.manner();
    return new Query(
        manner.distinct(),
        manner.allColumns(),
        manner.windowed(),
        given.settings(),
        given.files(),
        given.timeZone(),
        given.user(),
        given.began());
  }

  @Override
  boolean runsInStages() {
    return original.manner().inStages();
  }

  @Override
  List<TypeInfo> types() {
    return Arrays.stream(inspectors()).map(TypeInfoUtils::getTypeInfoFromObjectInspector).toList();
  }

  @Override
  ObjectInspector[] inspectors() {
    return original.inspectors();
  }

  @Override
  StandIn.Reader newReader() throws HiveException {
    return original.newReader();
  }

  @Override
  ObjectInspector crossing(ObjectInspector result) {
    return original.carrier();
  }

  @Override
  UnaryOperator<Object> packer(ObjectInspector result) {
    return original.packer(result);
  }
}
