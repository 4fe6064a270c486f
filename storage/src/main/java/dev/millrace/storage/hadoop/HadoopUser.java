package dev.millrace.storage.hadoop;

import dev.millrace.storage.StoreOptions;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.LoggerFactory;

/** The user that one HDFS client acts as. Each has a login of its own, so sinks can use different principals. */
final class HadoopUser {
    private final UserGroupInformation loggedIn;
    private final UserGroupInformation acting;
    private volatile boolean closed;

    HadoopUser(StoreOptions.Login login, Configuration conf) throws IOException {
        loggedIn = login.principal().isEmpty() ? UserGroupInformation.getCurrentUser() : logIn(login, conf);
        acting = login.proxyUser().isEmpty()
                ? loggedIn
                : UserGroupInformation.createProxyUser(login.proxyUser(), loggedIn);
    }

    private static synchronized UserGroupInformation logIn(StoreOptions.Login login, Configuration conf)
            throws IOException {
        // Without this, Hadoop would quietly ignore the keytab.
        conf.set("hadoop.security.authentication", "kerberos");
        if (!UserGroupInformation.isSecurityEnabled()) {
            UserGroupInformation.setConfiguration(conf);
        }
        return UserGroupInformation.loginUserFromKeytabAndReturnUGI(
                SecurityUtil.getServerPrincipal(login.principal(), ""), login.keytab());
    }

    /** Hadoop renews only the JVM's own login. Even an idle client needs a valid ticket, to keep its leases. */
    private void scheduleRenewal() {
        if (!closed && loggedIn.isFromKeytab()) {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> {
                try {
                    loggedIn.checkTGTAndReloginFromKeytab();
                } catch (IOException e) {
                    // If renewal keeps failing, the next call to HDFS reports the cause.
                    LoggerFactory.getLogger(HadoopUser.class).debug("Cannot renew the Kerberos ticket", e);
                }
                scheduleRenewal();
            });
        }
    }

    /** The name under which HDFS lists the files that this user creates. */
    String name() {
        return acting.getShortUserName();
    }

    void close() {
        closed = true;
    }

    /** Creates the client as this user, and renews its ticket until {@link #close}. */
    <T> T connect(PrivilegedExceptionAction<T> action) throws IOException, InterruptedException {
        T client = acting.doAs(action);
        scheduleRenewal();
        return client;
    }
}
