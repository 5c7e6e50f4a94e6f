/** Threads for Puppet that block on a monitor, or allocate and contend. It is Java 1.4. */
public final class Bustle extends Thread {
    static final Vault VAULT = new Vault();
    static volatile boolean inside;
    static volatile boolean over;
    static volatile Object sink;

    private final boolean churns;

    static final class Vault {
        synchronized void stay() throws InterruptedException {
            for (inside = true; !over;) {
                sleep(1);
            }
        }
    }

    private Bustle(boolean churns) {
        this.churns = churns;
        setDaemon(true);
        start();
    }

    public void run() {
        try {
            while (churns && !over) {
                synchronized (Bustle.class) {
                    sink = new Object[] {new int[3], new Object()};
                }
            }
            VAULT.stay();
        } catch (InterruptedException e) {
            e.printStackTrace();
        }
    }

    public static String play(String scene) throws InterruptedException {
        if (scene.equals("end")) {
            over = true;
            return "ok";
        }
        boolean churns = scene.equals("churn");
        sink = new Bustle(churns);
        while (!churns && !inside) {
            sleep(1);
        }
        sink = new Bustle(churns);
        return "ok";
    }
}
