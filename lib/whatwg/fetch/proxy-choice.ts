/** What `http.setGlobalProxyFromEnv` was given. It takes the place of the process's environment. */
export const proxyChoice: { env?: Record<string, string | undefined> } = {};
