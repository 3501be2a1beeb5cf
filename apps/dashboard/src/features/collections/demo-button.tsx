import { Sparkles } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { Button } from '@/components/button';
import { getCollectionHref } from '@/lib/params';

const CreateDemo = graphql(`
  mutation CreateDemo {
    createDemo {
      collectionName
    }
  }
`);

/** Creates the demo collection and opens it. */
export function DemoButton(): ReactNode {
  const router = useRouter();
  const demo = useAction(CreateDemo, {
    onDone: ({ createDemo }) => router.push(getCollectionHref(createDemo.collectionName)),
  });
  return (
    <Button icon={Sparkles} needs="admin" busy={demo.isPending} onClick={() => demo.mutate({})}>
      Try a demo
    </Button>
  );
}
