// The four ways in: choosing, dropping, pasting and photographing.
import { announceFrom, byId, tell } from "./text.js";

const NOTHING_COPIED = "The clipboard holds no picture.";
const intake = byId("intake");
const counts = { pasted: 0, photo: 0 };

const named = (blob, kind) => new File([blob], `${kind}-${++counts[kind]}.${blob.type.split("/")[1]}`);

/** Calls `add` with each batch of files. */
export function takePictures(add) {
  byId("choose").addEventListener("click", () => byId("files").click());
  for (const input of [byId("files"), byId("phone-camera")]) {
    input.addEventListener("change", () => {
      if (input.files.length) add([...input.files]);
      input.value = ""; // So that the same file can be chosen again.
    });
  }
  takeDrops(add);
  takePastes(add);
  takePhotos(add);
}

const isTyping = (event) => event.target.matches?.("input, textarea");

function takeDrops(add) {
  const isOurs = (event) => event.dataTransfer.types.includes("Files") || !isTyping(event);
  addEventListener("dragover", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    intake.classList.add("dragging");
  });
  addEventListener("dragleave", () => intake.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    intake.classList.remove("dragging");
    const files = [...event.dataTransfer.files];
    if (files.length) add(files);
    else tell(intake, "That is not a file. Seesay fetches no links: copy the picture and paste it here.");
  });
}

function takePastes(add) {
  addEventListener("paste", (event) => {
    if (isTyping(event) && event.clipboardData.types.includes("text/plain")) return;
    // Browsers give every screenshot this one name.
    const files = [...event.clipboardData.files].map((file) => (file.name === "image.png" ? named(file, "pasted") : file));
    if (files.length) add(files);
    else tell(intake, NOTHING_COPIED);
  });
  byId("paste").hidden = !navigator.clipboard?.read;
  byId("paste").addEventListener("click", async () => {
    try {
      const files = [];
      for (const item of await navigator.clipboard.read()) {
        if (item.types.includes("image/png")) files.push(named(await item.getType("image/png"), "pasted"));
      }
      if (files.length) add(files);
      else tell(intake, NOTHING_COPIED);
    } catch {
      tell(intake, "The browser did not allow that. Press Control V or Command V instead.");
    }
  });
}

function takePhotos(add) {
  const dialog = byId("camera");
  const video = dialog.querySelector("video");
  const switchOff = () => {
    for (const track of video.srcObject?.getTracks() ?? []) track.stop();
  };
  byId("photograph").addEventListener("click", async () => {
    // A phone's own camera takes the better photo, and guides a blind user's aim.
    if (!navigator.mediaDevices || matchMedia("(pointer: coarse)").matches) return byId("phone-camera").click();
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 1920, facingMode: "environment" } });
      switchOff();
      video.srcObject = stream;
      await video.play();
      announceFrom(dialog);
      dialog.showModal();
    } catch {
      switchOff();
      tell(intake, "There is no camera, or the browser did not allow its use.");
    }
  });
  byId("shutter").addEventListener("click", async () => {
    const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
    canvas.getContext("2d").drawImage(video, 0, 0);
    const closed = new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    const photo = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
    await closed;
    add([named(photo, "photo")]);
  });
  dialog.addEventListener("close", () => {
    switchOff();
    announceFrom(dialog.parentElement);
  });
}
