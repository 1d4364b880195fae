// The manifest's word on which successful replies are really failures.

/** Both are JMESPath expressions over a 2xx reply. */
export interface FailureRule {
  when: string;
  /** The API's own words for what went wrong. */
  message?: string;
}
