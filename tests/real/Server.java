import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.logging.LogManager;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on loopback, and CLIENTS threads that each send it REQUESTS. Every tenth one fails. */
public final class Server extends HttpServlet {
    private static final long serialVersionUID = 1;
    private long served;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        int n = Integer.parseInt(request.getParameter("n"));
        synchronized (this) {
            served++;
        }
        if (n % 10 == 9) {
            throw new IllegalStateException("planted");
        }
        response.getWriter().print(Integer.toBinaryString(n).repeat(n % 300));
    }

    private static long load(int port, int requests) throws IOException {
        long sum = 0;
        for (int n = 0; n < requests; n++) {
            HttpURLConnection link = (HttpURLConnection) URI.create(
                    "http://127.0.0.1:" + port + "/?n=" + n).toURL().openConnection(Proxy.NO_PROXY);
            boolean good = link.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream in = good ? link.getInputStream() : link.getErrorStream()) {
                byte[] body = in.readAllBytes();
                sum = 31 * sum + (good ? Arrays.hashCode(body) : link.getResponseCode());
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int clients = Integer.parseInt(args[0]);
        int requests = Integer.parseInt(args[1]);
        LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(Files.createTempDirectory(Path.of(""), "tomcat").toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Server servlet = new Server();
        Tomcat.addServlet(context, "server", servlet).addMapping("/");
        tomcat.start();

        int port = tomcat.getConnector().getLocalPort();
        List<Callable<Long>> jobs = new ArrayList<>();
        for (int i = 0; i < clients; i++) {
            jobs.add(() -> load(port, requests));
        }
        ExecutorService pool = Executors.newFixedThreadPool(clients);
        for (Future<Long> sum : pool.invokeAll(jobs)) {
            System.out.println("checksum " + sum.get());
        }
        pool.shutdown();
        tomcat.stop();
        tomcat.destroy();
        System.out.println("served " + servlet.served);
    }
}
