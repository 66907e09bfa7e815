/**
 * Where a cluster's API server is, and how to sign in to it.
 *
 * @public
 */
export interface ClusterConnection {
  /** May have a path prefix. */
  url: string;
  /** A bearer token. */
  token?: string;
  /** Certificates to trust, in PEM. Without them, Node's own are trusted. */
  ca?: string;
  /** A client certificate, in PEM. */
  cert?: string;
  /** The client certificate's key, in PEM. */
  key?: string;
  /** The name that the server's certificate must have, if not the URL's host. */
  tlsServerName?: string;
  skipTLSVerify?: boolean;
  /** An `http`, `https` or `socks5` proxy. */
  proxyUrl?: string;
  /** Added to each request. */
  headers?: Record<string, string | string[]>;
}

/** @public */
export interface SuppliedCluster {
  name: string;
  /**
   * Called before every request, so cache what is slow. `refresh` is set when
   * the server has just rejected the last answer. An error's message is shown
   * to users as the reason why the cluster is not watched.
   */
  connect(options: { refresh: boolean }): Promise<ClusterConnection>;
}

/**
 * Tells the mirror which clusters exist. It is asked again every 15 seconds,
 * and while it fails, its last clusters stay.
 *
 * @public
 */
export interface ClusterSupplier {
  /** Names the supplier in error messages. */
  name: string;
  getClusters(): Promise<SuppliedCluster[]>;
}
