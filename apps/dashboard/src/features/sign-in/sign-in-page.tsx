import { useState, type ReactNode } from 'react';
import { Button } from '@/components/button';
import { FormError, TextField } from '@/components/field';
import { Logo } from '@/components/logo';
import { parseLinkKey } from '@/features/sign-in/link';
import { useTitle } from '@/lib/title';

interface SignInProps {
  onSubmit: (key: string) => void;
  attempt: { isPending: boolean; error: Error | null };
}

export function SignInPage({ onSubmit, attempt }: SignInProps): ReactNode {
  const [text, setText] = useState('');
  useTitle('Sign in');
  return (
    <div className="m-auto w-full max-w-sm space-y-6 px-4 py-10">
      <div className="flex flex-col items-center gap-4">
        <Logo className="size-11" />
        <h1 className="text-xl font-semibold tracking-tight">Sign in to Kolmo</h1>
      </div>
      <form
        className="space-y-4 rounded-xl border bg-surface p-5 shadow-xs"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(parseLinkKey(text) ?? text.trim());
        }}
      >
        <TextField
          label="Key"
          type="password"
          autoComplete="current-password"
          placeholder="Paste a key or a sign-in link"
          required
          autoFocus
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <FormError error={attempt.error} />
        <Button type="submit" variant="primary" busy={attempt.isPending} className="w-full">
          Sign in
        </Button>
      </form>
      <p className="px-2 text-center text-pretty text-muted">
        Kolmo prints a sign-in link in the terminal where it starts. If it runs with{' '}
        <code>KOLMO_ADMIN_KEY</code> set, that is the key. If someone else runs it, ask them for one.
      </p>
    </div>
  );
}
