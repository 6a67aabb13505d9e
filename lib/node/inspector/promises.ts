import inspector from '../inspector.ts';

class Session extends inspector.Session {
  override post(method: unknown, params?: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      super.post(method, params, (error: unknown, result: unknown) => (error ? reject(error) : resolve(result)));
    });
  }
}

export default { ...inspector, Session };
