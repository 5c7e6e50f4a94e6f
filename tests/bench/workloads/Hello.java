/** The smallest program: its run is the VM's start and end. */
public final class Hello {
    public static void main(String[] args) {
        System.out.println("checksum 0");
    }
}
