<script lang="ts" module>
  const PATHS = {
    alert: 'M8 2.2 14.3 13H1.7ZM8 6.5v3M8 11.3v.1',
    check: 'm3 8.5 3.2 3.2L13 4.5',
    close: 'm4 4 8 8M12 4l-8 8',
    compare: 'M2 13c4 0 4-9 12-10M2 13c5 0 6-3.5 12-4',
    copy: 'M5.5 5.5h8v8h-8ZM2.5 10.5v-8h8',
    down: 'M8 3v10M4 9l4 4 4-4',
    download: 'M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
    edit: 'm2.5 13.5.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8Z',
    exclude: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM3.8 3.8l8.4 8.4',
    fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
    fork: 'M2 8h3c3 0 2-4.5 5.5-4.5H14M5 8c3 0 2 4.5 5.5 4.5H14',
    guide: 'M2.5 3h11v8H7.5l-3 2.5V11h-2Z',
    info: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2ZM8 7.5V11M8 5.2v.1',
    left: 'm10 3.5-4.5 4.5 4.5 4.5',
    minus: 'M3 8h10',
    moon: 'M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7Z',
    more: 'M3 8h.4M7.8 8h.4M12.6 8h.4',
    pause: 'M5.5 3.5v9M10.5 3.5v9',
    play: 'M4.5 3v10L13 8Z',
    plus: 'M8 3v10M3 8h10',
    right: 'm6 3.5 4.5 4.5L6 12.5',
    star: 'm8 2 1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5Z',
    stop: 'M4 4h8v8H4Z',
    sun: 'M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
    trash: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
    up: 'M8 13V3M4 7l4-4 4 4',
    upload: 'M8 10.5v-8M4.5 6 8 2.5 11.5 6M3 13.5h10',
  };
  export type IconName = keyof typeof PATHS;
</script>

<script lang="ts">
  const { name, size = 15 }: { name: IconName; size?: number } = $props();
</script>

<svg width={size} height={size} viewBox="0 0 16 16" aria-hidden="true"><path d={PATHS[name]} /></svg>

<style>
  svg {
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
</style>
