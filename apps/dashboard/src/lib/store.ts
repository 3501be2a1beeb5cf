import { useSyncExternalStore } from 'react';

/** State that outlives the components that show it. */
export interface Store<Value> {
  get: () => Value;
  set: (value: Value) => void;
  subscribe: (listener: () => void) => () => void;
}

export function createStore<Value>(value: Value): Store<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that this browser, or with `sessionStorage` this tab, remembers. What a link should carry belongs in the URL instead. */
export function createPreference<Value>(
  name: string,
  fallback: Value,
  storage: 'localStorage' | 'sessionStorage' = 'localStorage',
): Store<Value> {
  const key = `kolmo.${name}`;
  const saved = typeof window === 'undefined' ? null : window[storage].getItem(key);
  const store = createStore(saved === null ? fallback : (JSON.parse(saved) as Value));
  store.subscribe(() => window[storage].setItem(key, JSON.stringify(store.get())));
  return store;
}

export function useStore<Value>(store: Store<Value>): Value {
  return useSyncExternalStore(store.subscribe, store.get, store.get);
}
