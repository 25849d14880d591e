<script lang="ts">
  import Code from '../code/Code.svelte';
  import FileList from '../code/FileList.svelte';
  import Workbench from '../code/Workbench.svelte';
  import { withQuery } from '../lib/api.ts';
  import { problemPath } from '../lib/links.ts';
  import { Resource } from '../lib/resource.svelte.ts';
  import { route } from '../lib/route.svelte.ts';
  import type { ProblemDetail } from '../lib/types.ts';
  import Copy from '../ui/Copy.svelte';
  import Empty from '../ui/Empty.svelte';
  import Loaded from '../ui/Loaded.svelte';
  import Panel from '../ui/Panel.svelte';

  const { problem }: { problem: ProblemDetail } = $props();
  const texts = new Resource<{ files: Record<string, string> }>(() =>
    withQuery(problemPath(problem.name, '/files'), { version: problem.version }),
  );
  const path = $derived(
    (
      problem.files.find((file) => file.path === route.param('file')) ??
      problem.files.find((file) => file.path.startsWith('seed')) ??
      problem.files[0]
    )?.path ?? '',
  );
  const text = $derived(new Map(Object.entries(texts.value?.files ?? {})).get(path));
</script>

<Panel title="Files" note="No model is shown the evaluator or its data">
  {#snippet tools()}{#if text !== undefined}<Copy {text} what={path} />{/if}{/snippet}
  <Workbench>
    {#snippet list()}<FileList
        files={problem.files}
        current={path}
        onselect={(file) => route.set({ file })}
      />{/snippet}
    <Loaded resource={texts} what="the files">
      {#if text === undefined}
        <Empty title="This file cannot be shown as text">Download the problem as a zip to get it.</Empty>
      {:else}
        <Code {path} {text} maxHeight="70dvh" />
      {/if}
    </Loaded>
  </Workbench>
</Panel>
