/** Ten threads in one loop: no count is lost to a race, or when a thread ends. */
public final class Workers extends Thread {
    private final int turns;
    private long state = 1;

    private Workers(int number, int turns) {
        super("worker-" + number); // expect 10
        this.turns = turns;
    }

    private static long next(long value) {
        return value * 6364136223846793005L + 1; // expect 10000000
    }

    @Override
    public void run() {
        for (int i = 0; i < turns; i++) {
            state = next(state); // expect 10000000
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int turns = args.length > 0 ? Integer.parseInt(args[0]) : 1000000;
        Workers[] workers = new Workers[10];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Workers(i, turns);
            workers[i].start();
        }
        long sum = 0;
        for (Workers worker : workers) {
            worker.join();
            sum += worker.state; // expect 10
        }
        System.out.println(sum);
    }
}
