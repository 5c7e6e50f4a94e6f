/* The native half of timed/Natives.java. */
#include <errno.h>
#include <jni.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Declares and begins one function. */
#define NATIVE(type, name, ...)                                                                    \
    JNIEXPORT type JNICALL Java_Natives_##name(__attribute__((unused)) JNIEnv *jni,                \
                                               __attribute__((unused)) jobject self, __VA_ARGS__); \
    JNIEXPORT type JNICALL Java_Natives_##name(__attribute__((unused)) JNIEnv *jni,                \
                                               __attribute__((unused)) jobject self, __VA_ARGS__)

#define ECHO(type, name)                                                                           \
    NATIVE(type, name, type value)                                                                 \
    {                                                                                              \
        return value;                                                                              \
    }

ECHO(jboolean, echoBoolean)
ECHO(jbyte, echoByte)
ECHO(jchar, echoChar)
ECHO(jshort, echoShort)
ECHO(jint, echoInt)
ECHO(jlong, echoLong)
ECHO(jfloat, echoFloat)
ECHO(jdouble, echoDouble)
ECHO(jobject, echoArrays)

NATIVE(jobject, receiver, jint ignored)
{
    (void)ignored;
    return self;
}

/* More integers and more floating-point numbers than any machine passes in registers. */
NATIVE(jstring, many, jboolean z, jdouble d1, jbyte b, jfloat f1, jchar c, jdouble d2, jshort s,
       jfloat f2, jint i, jdouble d3, jlong j, jfloat f3, jintArray array, jdouble d4, jbyte b2,
       jfloat f4, jlong j2, jdouble d5, jshort s2, jfloat f5, jstring text, jchar c2)
{
    char line[512];
    (void)snprintf(line, sizeof line,
                   "%d %g %d %g %d %g %d %g %d %g %lld %g %d %g %d %g %lld %g %d %g %d %d", z, d1,
                   b, f1, c, d2, s, f2, i, d3, (long long)j, f3, (*jni)->GetArrayLength(jni, array),
                   d4, b2, f4, (long long)j2, d5, s2, f5, (*jni)->GetStringLength(jni, text), c2);
    return (*jni)->NewStringUTF(jni, line);
}

NATIVE(jdouble, raise, jthrowable thrown)
{
    (*jni)->Throw(jni, thrown);
    return 1;
}

NATIVE(jint, swapErrno, jint value)
{
    jint former = errno;
    errno = value;
    return former;
}

/* Leaves whatever the task throws pending. */
NATIVE(void, call, jobject task)
{
    jmethodID run = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, task), "run", "()V");
    (*jni)->CallVoidMethod(jni, task, run);
    (*jni)->ExceptionCheck(jni);
}

NATIVE(void, nap, jint ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * 1000000L};
    while (nanosleep(&left, &left) != 0)
        continue;
}

NATIVE(void, stayAfter, jobject task)
{
    Java_Natives_call(jni, self, task);
    for (;;)
        pause();
}

NATIVE(jint, changing, jint value)
{
    return value + 1;
}

static jint JNICALL twice(JNIEnv *jni, jclass owner, jint value)
{
    (void)jni, (void)owner;
    return 2 * value;
}

static jint JNICALL thrice(JNIEnv *jni, jclass owner, jint value)
{
    return twice(jni, owner, value) + value;
}

/* Makes owner.changing multiply by 2 or 3, or with 0 lets the VM look it up again. */
NATIVE(void, bind, jclass owner, jint factor)
{
    char name[] = "changing", descriptor[] = "(I)I";
    const JNINativeMethod method = {name, descriptor, factor == 2 ? twice : thrice};
    if (factor)
        (*jni)->RegisterNatives(jni, owner, &method, 1);
    else
        (*jni)->UnregisterNatives(jni, owner);
}
