// Whether one call, with its validated arguments, is high risk.
import type { RoutedCall } from '../call.js';

export function isHighRisk({ capability }: RoutedCall): boolean {
  return capability.risk === 'high';
}
