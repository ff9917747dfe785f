// What the page keeps in its address, so that a link, a reload or Back finds it again:
// the vault, the lists' filters and pages, and the open story.

/** The address that the page is showing. The browser's own lags during history.go(). */
let address = new URLSearchParams(location.search);
/** Set while the browser steps back over the stories that the page has closed. */
let steppingBack = false;

/**
 * The page sets this, to hear of Back and Forward, and whether they changed more than the story.
 * @type {{moved: (beyondStory: boolean) => void}}
 */
export const browsing = { moved() {} };

/** @param {string} name */
export const fromAddress = (name) => address.get(name) ?? "";

export const currentVault = () => fromAddress("vault");

/** How many stories were opened, one from another, to get to this entry of the history. */
const depth = () => Number(history.state?.stories ?? 0);

/** @param {URLSearchParams} params */
const withoutStory = (params) => new URLSearchParams([...params].filter(([name]) => !name.startsWith("story")));

/** @param {"pushState" | "replaceState"} how */
function write(how) {
  if (steppingBack) return;
  const stories = fromAddress("story") ? depth() + Number(how === "pushState") : 0;
  history[how]({ stories }, "", `?${address}`);
}

/** @param {Record<string, string>} changes An empty value removes its name. */
function change(changes) {
  address = new URLSearchParams(Object.entries({ ...Object.fromEntries(address), ...changes }).filter(([, value]) => value));
}

/** @param {Record<string, string>} changes */
export function setAddress(changes) {
  change(changes);
  write("replaceState");
}

/** @param {string} vault Nothing of the last one stays in the address. */
export function setVault(vault) {
  address = new URLSearchParams({ vault });
  write("replaceState");
}

/**
 * Gives a story an entry of its own in the history, so that Back closes it.
 * @param {Record<string, string>} story
 */
export function enterStory(story) {
  address = withoutStory(address);
  change(story);
  write("pushState");
}

/** Goes back to where the first story was opened. One that came by a link has no such place. */
export function leaveStories() {
  address = withoutStory(address);
  if (steppingBack || depth() === 0) return write("replaceState");
  steppingBack = true;
  history.go(-depth());
}

addEventListener("popstate", () => {
  if (steppingBack) {
    steppingBack = false;
    return write(fromAddress("story") ? "pushState" : "replaceState");
  }
  const before = String(withoutStory(address));
  address = new URLSearchParams(location.search);
  browsing.moved(before !== String(withoutStory(address)));
});
