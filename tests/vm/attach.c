/* The native half of programs/Attach.java: threads that attach to the VM all at once. */
#include <jni.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 8 };

struct job {
    JavaVM *vm;
    jclass class;
    jmethodID work;
    jint times;
    pthread_barrier_t ready;
};

static void *attach_repeatedly(void *argument)
{
    struct job *job = argument;
    pthread_barrier_wait(&job->ready);
    for (jint i = 0; i < job->times; i++) {
        JNIEnv *jni = NULL;
        if ((*job->vm)->AttachCurrentThread(job->vm, (void **)&jni, NULL) != JNI_OK)
            abort();
        (*jni)->CallStaticVoidMethod(jni, job->class, job->work);
        (*job->vm)->DetachCurrentThread(job->vm);
    }
    return NULL;
}

JNIEXPORT void JNICALL Java_Attach_fromEightThreads(JNIEnv *jni, jclass class, jint times);

JNIEXPORT void JNICALL Java_Attach_fromEightThreads(JNIEnv *jni, jclass class, jint times)
{
    struct job job = {.class = (*jni)->NewGlobalRef(jni, class), .times = times};
    pthread_t threads[THREADS];
    job.work = (*jni)->GetStaticMethodID(jni, class, "work", "()V");
    (*jni)->GetJavaVM(jni, &job.vm);
    pthread_barrier_init(&job.ready, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, attach_repeatedly, &job) != 0)
            abort();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
