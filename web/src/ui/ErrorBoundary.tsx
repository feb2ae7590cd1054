import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "./Button";
import { Empty } from "./Empty";

interface Props {
  what: string;
  /** The id of what is shown. When it changes, the boundary tries again. */
  showing?: number;
  children: ReactNode;
}

/** A boundary that keeps what cannot be drawn from taking the page down. Another machine's data can have any shape. */
export class ErrorBoundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError = () => ({ failed: true });

  override componentDidUpdate(before: Props) {
    if (this.state.failed && before.showing !== this.props.showing) this.setState({ failed: false });
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Empty icon={<TriangleAlert />} title={`${this.props.what} cannot be drawn`}>
        <Button onClick={() => this.setState({ failed: false })}>Try again</Button>
      </Empty>
    );
  }
}
