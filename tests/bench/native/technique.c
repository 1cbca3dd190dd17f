// Contenders that call Java through JNI themselves. They join ferry's JVM, so all share its
// options.
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "bench.h"

static JNIEnv *env;
static jclass technique_class;
static jmethodID run_method;

static void check_java(void) {
  if (!(*env)->ExceptionCheck(env)) return;
  (*env)->ExceptionDescribe(env);
  die("a technique threw");
}

static void *found(void *member) {
  check_java();
  return member;
}

static jobject call_static(jclass owner, const char *name, const char *signature, ...) {
  jmethodID method = found((*env)->GetStaticMethodID(env, owner, name, signature));
  va_list arguments;
  va_start(arguments, signature);
  jobject result = (*env)->CallStaticObjectMethodV(env, owner, method, arguments);
  va_end(arguments);
  return found(result);
}

static void join_jvm(void) {
  void *library = dlopen("libjvm.so", RTLD_NOW | RTLD_NOLOAD);
  jint (*find)(JavaVM **, jsize, jsize *) =
      library == NULL ? NULL : dlsym(library, "JNI_GetCreatedJavaVMs");
  JavaVM *jvm = NULL;
  if (find == NULL || find(&jvm, 1, &(jsize){0}) != JNI_OK ||
      (*jvm)->AttachCurrentThread(jvm, (void **)&env, NULL) != JNI_OK) {
    die("cannot join ferry's JVM");
  }
}

// The techniques get their own copies of the functions, and so their own profiles in the JIT.
static jclass load_techniques(void) {
  static const char *const patterns[] = {BENCH_CLASS_PATH};
  glob_t jars = {0};
  for (size_t i = 0; i < COUNT(patterns); i++) {
    if (glob(patterns[i], i == 0 ? 0 : GLOB_APPEND, NULL, &jars) != 0) die("no %s", patterns[i]);
  }
  jclass url = found((*env)->FindClass(env, "java/net/URL"));
  jmethodID parse = found((*env)->GetMethodID(env, url, "<init>", "(Ljava/lang/String;)V"));
  jobjectArray urls = found((*env)->NewObjectArray(env, (jsize)jars.gl_pathc, url, NULL));
  for (jsize i = 0; i < (jsize)jars.gl_pathc; i++) {
    char address[PATH_MAX];
    snprintf(address, sizeof address, "file:%s", jars.gl_pathv[i]);
    jstring text = found((*env)->NewStringUTF(env, address));
    jobject jar = found((*env)->NewObject(env, url, parse, text));
    (*env)->SetObjectArrayElement(env, urls, i, jar);
    (*env)->DeleteLocalRef(env, text);
    (*env)->DeleteLocalRef(env, jar);
  }
  globfree(&jars);
  jobject loader = call_static(found((*env)->FindClass(env, "java/net/URLClassLoader")),
                               "newInstance", "([Ljava/net/URL;)Ljava/net/URLClassLoader;", urls);
  return call_static(found((*env)->FindClass(env, "java/lang/Class")), "forName",
                     "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
                     (*env)->NewStringUTF(env, "dev.ferry.bench.Technique"), JNI_TRUE, loader);
}

void start_java(void) {
  // Without the second, whether the JIT sees through Method.invoke varies from run to run.
  const char *options[] = {"--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
                           "-Dsun.reflect.noInflation=true"};
  MUST(ferry_jvm_start(
      &FERRY_OPTIONS(ferry_jvm_options, .options = options, .option_count = COUNT(options)),
      &failure));
  join_jvm();
  technique_class = load_techniques();
  run_method = found((*env)->GetMethodID(env, technique_class, "run", "(II)V"));
  jstring version = call_static(technique_class, "jdk", "()Ljava/lang/String;");
  const char *text = (*env)->GetStringUTFChars(env, version, NULL);
  printf("{\"jdk\": \"%s\"}\n", text);
  (*env)->ReleaseStringUTFChars(env, version, text);
}

static void run_technique(contender *self) {
  int64_t rows = self->job->batch.length;
  for (int64_t first = 0; first < rows; first += self->stride) {
    jvalue range[] = {{.i = (jint)first},
                      {.i = (jint)(rows - first < self->stride ? rows : first + self->stride)}};
    (*env)->CallVoidMethodA(env, self->state, run_method, range);
    check_java();
  }
}

static void call_hook(contender *self, const char *name) {
  (*env)->CallVoidMethod(env, self->state,
                         found((*env)->GetMethodID(env, technique_class, name, "()V")));
  check_java();
}

static void publish_technique(contender *self) {
  call_hook(self, "reset");
  run_technique(self);
  call_hook(self, "publish");
}

static void close_technique(contender *self) { (*env)->DeleteLocalRef(env, self->state); }

contender through_jni(const char *name, job *work, const char *class_name, int64_t stride) {
  const ferry_column *first = work->batch.columns;
  const ferry_column *last = first + work->batch.column_count - 1;
  const ferry_output *out = &work->output;
  const ferry_output *last_out = out->child_count > 0 ? &out->children[out->child_count - 1] : out;
  // In the order that Technique.create reads.
  jlong fields[] = {work->batch.length,
                    work->group_count,
                    (jlong)work->groups,
                    (jlong)first->values,
                    (jlong)(first->data != NULL ? first->data : last->values),
                    (jlong)(out->child_count > 0 ? out->children : out)->values,
                    (jlong)last_out->values,
                    (jlong)last_out->data};
  jlongArray array = found((*env)->NewLongArray(env, COUNT(fields)));
  (*env)->SetLongArrayRegion(env, array, 0, COUNT(fields), fields);
  return (contender){
      .name = name,
      .job = work,
      .run = run_technique,
      .publish = publish_technique,
      .close = close_technique,
      .stride = stride,
      .state = call_static(technique_class, "create", "(Ljava/lang/String;[J)Ljava/lang/Object;",
                           (*env)->NewStringUTF(env, class_name), array)};
}
