// Files that are pasted or dropped on the page.

export function pastedFiles(data: DataTransfer) {
  // Office programs put a picture of the copied text beside it.
  const isRichText = data.getData("text/plain") !== "" && data.types.includes("text/html");
  return isRichText ? [] : [...data.files];
}

/**
 * Hands over the files that are dropped on an element. The element has `data-dropping` while files are held over it.
 */
export function takeDrops(element: HTMLElement, signal: AbortSignal, take: (files: File[]) => void) {
  function follow(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    element.toggleAttribute("data-dropping", event.type === "dragover");
    if (event.type === "drop") take([...event.dataTransfer.files]);
  }
  for (const name of ["dragover", "dragleave", "drop"] as const)
    element.addEventListener(name, follow, { signal, capture: true });
}
