import { forgetToken, token } from "./session";

/** An error answer, with its kind. A server that cannot be reached gives the kind "offline". */
export class ApiError extends Error {
  constructor(
    readonly kind: string,
    message: string,
  ) {
    super(message);
  }
}

interface Options {
  body?: object;
  signal?: AbortSignal;
  bearer?: string;
}

/** Sends a GET, or a POST if there is a body. Throws an ApiError unless the answer is a success. */
export async function send(path: string, { body, signal, bearer }: Options = {}): Promise<Response> {
  const used = bearer ?? token.get();
  const response = await fetch(`/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(used ? { Authorization: `Bearer ${used}` } : {}) },
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal,
  }).catch(() => {
    throw new ApiError("offline", "the server cannot be reached");
  });
  if (response.ok) return response;

  const { error } = (await response.json().catch(() => ({}))) as { error?: ApiError };
  if (response.status === 401 && used && used === token.get()) forgetToken("Your sign-in has ended.");
  throw new ApiError(error?.kind ?? "offline", error?.message ?? `the server answered ${response.status}`);
}

export async function ask<T>(path: string, options?: Options): Promise<T> {
  return (await (await send(path, options)).json()) as T;
}
