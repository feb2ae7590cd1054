import "./app.css";
import { useSession } from "../state/session";
import { useView } from "../state/view";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { lazyComponent } from "../ui/lazyComponent";
import { Notices } from "./Notices";
import { SignedOut } from "./SignedOut";
import { Workbench } from "./Workbench";

const DeviceApp = lazyComponent("The page", async () => (await import("../features/devices/DeviceApp")).DeviceApp);

/** The root of the page: the sign-in screen, the workbench or a paired device's screens, with the notices over them. */
export function App() {
  const session = useSession();
  const loaded = useView((view) => view.loaded);
  const onDevice = useView((view) => !!view.device);
  if (session.phase === "signed-out") return <SignedOut problem={session.problem} />;
  return (
    <>
      <ErrorBoundary what="The page">{loaded && (onDevice ? <DeviceApp /> : <Workbench />)}</ErrorBoundary>
      <Notices />
    </>
  );
}
