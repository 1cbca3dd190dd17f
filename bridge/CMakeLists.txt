# Only the headers: libjvm is opened at run time.
find_program(JAVAC javac HINTS $ENV{JAVA_HOME}/bin REQUIRED)
file(REAL_PATH ${JAVAC} javac_path)
cmake_path(GET javac_path PARENT_PATH jdk_bin)
find_path(JNI_HEADERS jvmti.h HINTS ${jdk_bin}/../include NO_DEFAULT_PATH REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(ferry PRIVATE ${sources})
target_include_directories(ferry SYSTEM PRIVATE ${JNI_HEADERS} ${JNI_HEADERS}/linux)
